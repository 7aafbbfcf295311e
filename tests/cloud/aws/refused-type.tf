resource "aws_network" "main" {
}
