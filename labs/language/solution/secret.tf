variable "password" {
  type      = string
  sensitive = true
}

resource "aws_ssm_parameter" "password" {
  name  = "/${local.prefix}/password"
  type  = "SecureString"
  value = var.password
}

output "login" {
  value     = "admin:${var.password}"
  sensitive = true
}
