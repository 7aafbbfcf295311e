# Each terraform_data stands in for a server. A new label can be stuck on, but a new image takes a new server.
resource "terraform_data" "server" {
  for_each         = local.servers
  input            = each.value.label
  triggers_replace = each.value.image
}
