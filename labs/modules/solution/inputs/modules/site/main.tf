variable "name" {
  type = string
}

variable "port" {
  type    = number
  default = 80
}

resource "random_id" "site" {
  byte_length = 4
}

resource "local_file" "config" {
  filename = "out/${var.name}.conf"
  content  = "name=${var.name}\nport=${var.port}\nid=${random_id.site.hex}\n"
}
