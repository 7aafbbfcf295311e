variable "size" {
  type    = number
  default = 2
}

resource "aws_instance" "web" {
  count         = var.size
  ami           = data.aws_ami.linux.id
  instance_type = "t3.micro"
  tags          = { Name = "${local.prefix}-web-${count.index}" }
}
