variable "changed" { default = false }

resource "aws_vpc" "other" {
  cidr_block = "10.1.0.0/16"
  tags       = { Name = "other" }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}

data "aws_vpc" "main" {
  depends_on = [aws_vpc.main, aws_vpc.other]
  filter {
    name   = "tag:Name"
    values = ["main"]
  }
}

resource "aws_subnet" "a" {
  count      = var.changed ? 0 : 1
  vpc_id     = data.aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}
