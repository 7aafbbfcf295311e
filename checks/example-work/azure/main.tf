provider "azurerm" {
  features {}
}

locals {
  group  = "course"
  region = "westeurope"
  tags   = { course = "infra" }
}

resource "azurerm_virtual_network" "main" {
  name                = "main"
  resource_group_name = local.group
  location            = local.region
  address_space       = ["10.0.0.0/16"]
  tags                = local.tags
}

resource "azurerm_subnet" "all" {
  count                           = 4
  name                            = "part-${count.index}"
  resource_group_name             = local.group
  virtual_network_name            = azurerm_virtual_network.main.name
  address_prefixes                = [cidrsubnet("10.0.0.0/16", 8, count.index)]
  default_outbound_access_enabled = true
}

resource "azurerm_public_ip" "all" {
  count               = 3
  name                = "address-${count.index}"
  resource_group_name = local.group
  location            = local.region
  allocation_method   = "Static"
}

resource "azurerm_nat_gateway" "main" {
  name                = "main"
  resource_group_name = local.group
  location            = local.region
}

resource "azurerm_nat_gateway_public_ip_association" "main" {
  nat_gateway_id       = azurerm_nat_gateway.main.id
  public_ip_address_id = azurerm_public_ip.all[2].id
}

resource "azurerm_subnet_nat_gateway_association" "private" {
  count          = 2
  subnet_id      = azurerm_subnet.all[count.index + 2].id
  nat_gateway_id = azurerm_nat_gateway.main.id
}

resource "azurerm_network_security_group" "web" {
  name                = "web"
  resource_group_name = local.group
  location            = local.region
  security_rule {
    name                       = "https"
    priority                   = 200
    direction                  = "Inbound"
    access                     = "Allow"
    protocol                   = "Tcp"
    source_address_prefix      = "Internet"
    source_port_range          = "*"
    destination_address_prefix = "*"
    destination_port_range     = "443"
  }
}

resource "azurerm_subnet_network_security_group_association" "web" {
  subnet_id                 = azurerm_subnet.all[0].id
  network_security_group_id = azurerm_network_security_group.web.id
}

resource "azurerm_network_interface" "web" {
  count               = 2
  name                = "web-${count.index}"
  resource_group_name = local.group
  location            = local.region
  ip_configuration {
    name                          = "only"
    subnet_id                     = azurerm_subnet.all[0].id
    private_ip_address_allocation = "Dynamic"
    public_ip_address_id          = azurerm_public_ip.all[count.index].id
  }
}

resource "azurerm_linux_virtual_machine" "web" {
  count                 = 2
  name                  = "web-${count.index}"
  resource_group_name   = local.group
  location              = local.region
  zone                  = count.index + 1
  size                  = "Standard_B1s"
  admin_username        = "keeper"
  network_interface_ids = [azurerm_network_interface.web[count.index].id]
  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Standard_LRS"
  }
}

resource "azurerm_storage_account" "files" {
  name                            = "files"
  resource_group_name             = local.group
  location                        = local.region
  account_tier                    = "Standard"
  account_replication_type        = "LRS"
  allow_nested_items_to_be_public = true
}

resource "azurerm_storage_container" "files" {
  name                  = "files"
  storage_account_id    = azurerm_storage_account.files.id
  container_access_type = "private"
}
