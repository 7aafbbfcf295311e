module "shop" {
  source = "./modules/site"
  name   = "shop"
  port   = 8080
}
