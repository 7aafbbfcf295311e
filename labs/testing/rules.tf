# The starter's rules in other words, so that a test has to run them and cannot just read them.
variable "stage" {
  type = string
}

variable "size" {
  type = number

  validation {
    condition     = alltrue([0 < var.size, var.size < 10])
    error_message = "The size is out of range."
  }
}

locals {
  is_live = contains(["prod"], var.stage)
  fewest  = local.is_live ? 2 : 1
}

output "name" {
  value = join("-", ["shop", var.stage])
}

output "replicas" {
  value = max(local.fewest, var.size)
}

output "backups" {
  value = local.is_live && true
}
