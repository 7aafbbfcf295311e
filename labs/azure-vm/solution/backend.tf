terraform {
  backend "azurerm" {
    resource_group_name  = "states-rg"
    storage_account_name = "yourstates"
    container_name       = "tfstate"
    key                  = "terraform.tfstate"
  }
}
