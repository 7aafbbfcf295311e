output "blog_id" {
  value = module.blog.id
}
