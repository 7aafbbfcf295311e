provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "main" {
  name     = "notes-app-rg"
  location = "westeurope"
}
