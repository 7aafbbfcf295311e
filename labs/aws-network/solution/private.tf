resource "aws_subnet" "private" {
  count             = 2
  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(local.range, 8, 10 + count.index)
  availability_zone = local.zones[count.index]
}
