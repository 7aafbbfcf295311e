variable "changed" { default = false }

resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group_rule" "old" {
  security_group_id = aws_security_group.web.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 22
  to_port           = var.changed ? 23 : 22
  cidr_blocks       = ["10.0.0.0/8"]
}

resource "aws_vpc_security_group_egress_rule" "new" {
  security_group_id = aws_security_group.web.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = var.changed ? 444 : 443
  cidr_ipv4         = "0.0.0.0/0"
}
