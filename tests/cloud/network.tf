# 30 resources, for the benchmark.
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }

data "aws_availability_zones" "all" {
}

resource "aws_internet_gateway" "out" {
  vpc_id = aws_vpc.main.id
}

resource "aws_subnet" "all" {
  count             = 8
  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  availability_zone = data.aws_availability_zones.all.names[count.index % 2]
}

resource "aws_route_table" "all" {
  count  = 4
  vpc_id = aws_vpc.main.id
}

resource "aws_route" "out" {
  count                  = 4
  route_table_id         = aws_route_table.all[count.index].id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.out.id
}

resource "aws_route_table_association" "all" {
  count          = 8
  subnet_id      = aws_subnet.all[count.index].id
  route_table_id = aws_route_table.all[count.index % 4].id
}

resource "aws_security_group" "web" {
  count  = 2
  vpc_id = aws_vpc.main.id
}

resource "aws_instance" "web" {
  count                  = 2
  ami                    = "ami-12345678"
  instance_type          = "t3.micro"
  subnet_id              = aws_subnet.all[count.index].id
  vpc_security_group_ids = [aws_security_group.web[count.index].id]
}
