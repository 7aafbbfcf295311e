output "database_id" {
  value = terraform_data.database.id
}
