variable "changed" { default = false }

resource "aws_s3_bucket" "renamed" {
  bucket = var.changed ? "new-name" : "old-name"
}

resource "aws_s3_bucket" "tagged" {
  bucket = "tagged"
  tags   = { Changed = var.changed }
}

resource "aws_s3_bucket_public_access_block" "tagged" {
  bucket            = aws_s3_bucket.tagged.id
  block_public_acls = var.changed
}
