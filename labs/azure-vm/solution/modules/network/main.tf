variable "group" {
  type = object({ name = string, location = string })
}

resource "azurerm_virtual_network" "main" {
  name                = "vnet"
  resource_group_name = var.group.name
  location            = var.group.location
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_subnet" "main" {
  name                 = "default"
  resource_group_name  = var.group.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.0.0.0/24"]
}

resource "azurerm_network_security_group" "main" {
  name                = "notes-nsg"
  resource_group_name = var.group.name
  location            = var.group.location
}

output "subnet_id" {
  value = azurerm_subnet.main.id
}
