variable "users" {
  type    = list(string)
  default = ["admin", "backup"]
}

resource "aws_iam_user" "all" {
  for_each = toset(var.users)
  name     = each.value
}
