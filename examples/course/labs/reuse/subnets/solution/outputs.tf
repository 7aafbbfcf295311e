output "subnets" {
  value = { for index, zone in var.zones : zone => cidrsubnet(var.network, 8, index) }
}
