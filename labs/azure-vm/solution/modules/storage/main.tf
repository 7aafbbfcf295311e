variable "group" {
  type = object({ name = string, location = string })
}

resource "random_id" "account" {
  byte_length = 6
}

resource "azurerm_storage_account" "main" {
  name                     = "notes${random_id.account.hex}"
  resource_group_name      = var.group.name
  location                 = var.group.location
  account_tier             = "Standard"
  account_replication_type = "LRS"
}

resource "azurerm_storage_container" "files" {
  name               = "notes-files"
  storage_account_id = azurerm_storage_account.main.id
}
