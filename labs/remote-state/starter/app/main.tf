variable "release" {
  default = "v1"
}

variable "seconds" {
  description = "How long a deployment takes"
  default     = 0
}

# Stands for a database. Made anew, it would get another id and be empty.
resource "terraform_data" "database" {
  input = "orders"
}

resource "terraform_data" "deployment" {
  triggers_replace = var.release

  provisioner "local-exec" {
    command = "sleep ${var.seconds}"
  }
}
