provider "aws" {
  region = "eu-west-1"
}

data "aws_ami" "linux" {
  owners      = ["amazon"]
  most_recent = true
  name_regex  = "^al2023-ami-2023.*-x86_64$"
}
