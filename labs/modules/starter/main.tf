# The id stands in for a server, which must not be made anew.
resource "random_id" "site" {
  byte_length = 4
}

resource "local_file" "config" {
  filename = "out/blog.conf"
  content  = "name=blog\nport=80\nid=${random_id.site.hex}\n"
}
