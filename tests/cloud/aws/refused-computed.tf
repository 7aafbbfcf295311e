resource "aws_vpc" "main" {
  arn = "mine"
}
