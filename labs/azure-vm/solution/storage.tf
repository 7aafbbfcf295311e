module "storage" {
  source = "./modules/storage"
  group  = azurerm_resource_group.main
}
