locals {
  prefix = "${var.project}-${var.stage}"
}

resource "aws_s3_bucket" "logs" {
  bucket = "${local.prefix}-logs"
}

resource "aws_s3_bucket" "assets" {
  bucket = "${local.prefix}-assets"
}

output "buckets" {
  value = [aws_s3_bucket.logs.bucket, aws_s3_bucket.assets.bucket]
}
