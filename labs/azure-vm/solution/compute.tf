variable "ssh_key" {
  type = string
}

module "compute" {
  source     = "./modules/compute"
  group      = azurerm_resource_group.main
  subnet_id  = module.network.subnet_id
  address_id = module.network.address_id
  ssh_key    = var.ssh_key
}
