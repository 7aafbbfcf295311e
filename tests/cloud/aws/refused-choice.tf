resource "aws_eip" "a" {
  domain = "private"
}
