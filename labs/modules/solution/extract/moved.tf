moved {
  from = random_id.site
  to   = module.blog.random_id.site
}

moved {
  from = local_file.config
  to   = module.blog.local_file.config
}
