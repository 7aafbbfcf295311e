variable "changed" { default = false }

resource "aws_cloudwatch_log_group" "app" {
  name              = "app"
  retention_in_days = var.changed ? 7 : null
}

resource "aws_dynamodb_table" "locks" {
  name         = var.changed ? "new" : "old"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}
