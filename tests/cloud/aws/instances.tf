variable "changed" { default = false }

resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }

resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_instance" "resized" {
  ami           = "ami-12345678"
  instance_type = var.changed ? "m5.large" : "t3.micro"
  subnet_id     = aws_subnet.a.id
}

resource "aws_instance" "reimaged" {
  ami           = var.changed ? "ami-87654321" : "ami-12345678"
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.a.id
  lifecycle { create_before_destroy = true }
}
