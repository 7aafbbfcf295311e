variable "changed" { default = false }

provider "aws" {
  default_tags { tags = { Team = "web" } }
}

provider "aws" {
  alias  = "west"
  region = "us-west-2"
}

resource "aws_vpc" "east" {
  cidr_block = "10.0.0.0/16"
  tags       = var.changed ? { Team = "data" } : {}
}

resource "aws_vpc" "west" {
  provider   = aws.west
  cidr_block = "10.1.0.0/16"
}
