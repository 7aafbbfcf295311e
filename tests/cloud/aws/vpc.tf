variable "changed" { default = false }

resource "aws_vpc" "main" {
  cidr_block = var.changed ? "10.1.0.0/16" : "10.0.0.0/16"
}

resource "aws_vpc" "named" {
  cidr_block           = "10.2.0.0/16"
  enable_dns_hostnames = var.changed
  tags                 = { Name = "named" }
}
