provider "aws" {
  region = "eu-west-1"
}

data "aws_availability_zones" "all" {}

locals {
  range = "10.0.0.0/16"
  zones = slice(data.aws_availability_zones.all.names, 0, 2)
}
