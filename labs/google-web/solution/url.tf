locals {
  interface = google_compute_instance.web.network_interface[0]
}

output "url" {
  value = "http://${local.interface.access_config[0].nat_ip}:${var.port}"
}
