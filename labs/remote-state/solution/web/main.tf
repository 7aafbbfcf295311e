data "terraform_remote_state" "app" {
  backend = "s3"
  config = {
    bucket = "lab-state"
    key    = "app/terraform.tfstate"
    region = "us-east-1"
  }
}

output "database_id" {
  value = data.terraform_remote_state.app.outputs.database_id
}
