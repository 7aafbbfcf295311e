resource "random_integer" "suffix" {
  min = 10000
  max = 99999
}

resource "azurerm_public_ip" "main" {
  name                = "notes-pip"
  resource_group_name = var.group.name
  location            = var.group.location
  allocation_method   = "Dynamic"
  sku                 = "Basic"
  domain_name_label   = "notesapp${random_integer.suffix.result}"
}

output "address_id" {
  value = azurerm_public_ip.main.id
}
