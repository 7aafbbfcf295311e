module "blog" {
  source = "./modules/site"
}
