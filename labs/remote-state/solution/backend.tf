terraform {
  backend "s3" {
    bucket  = "lab-state"
    key     = "app/terraform.tfstate"
    region  = "us-east-1"
    encrypt = true
  }
}
