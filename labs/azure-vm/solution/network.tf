module "network" {
  source = "./modules/network"
  group  = azurerm_resource_group.main
}
