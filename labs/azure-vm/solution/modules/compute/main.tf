variable "group" {
  type = object({ name = string, location = string })
}

variable "subnet_id" {}
variable "address_id" {}
variable "ssh_key" {}

resource "azurerm_network_interface" "main" {
  name                = "notesvm-nic"
  resource_group_name = var.group.name
  location            = var.group.location

  ip_configuration {
    name                          = "main"
    subnet_id                     = var.subnet_id
    private_ip_address_allocation = "Dynamic"
    public_ip_address_id          = var.address_id
  }
}

resource "azurerm_linux_virtual_machine" "main" {
  name                  = "notesvm"
  resource_group_name   = var.group.name
  location              = var.group.location
  size                  = "Standard_B1s"
  admin_username        = "keeper"
  network_interface_ids = [azurerm_network_interface.main.id]

  admin_ssh_key {
    username   = "keeper"
    public_key = var.ssh_key
  }

  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Standard_LRS"
  }

  source_image_reference {
    publisher = "Canonical"
    offer     = "0001-com-ubuntu-server-jammy"
    sku       = "22_04-lts"
    version   = "latest"
  }
}
