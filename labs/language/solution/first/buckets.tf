resource "aws_s3_bucket" "logs" {
  bucket = "${var.project}-${var.stage}-logs"
}
