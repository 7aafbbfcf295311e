resource "aws_vpc" "main" {
  cidr_block = local.range
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}
