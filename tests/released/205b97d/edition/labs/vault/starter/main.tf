output "pin" {
  value     = "made-up-${terraform_data.vault.id}"
  sensitive = true
}

resource "terraform_data" "vault" {}
