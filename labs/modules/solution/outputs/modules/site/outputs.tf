output "id" {
  value = random_id.site.hex
}
