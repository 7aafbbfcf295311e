variable "stage" {
  type = string
}

variable "size" {
  type = number

  validation {
    condition     = var.size >= 1 && var.size <= 9
    error_message = "The size must be from 1 to 9."
  }
}

output "name" {
  value = "shop-${var.stage}"
}

output "replicas" {
  value = var.stage == "prod" ? max(var.size, 2) : var.size
}

output "backups" {
  value = var.stage == "prod"
}
