resource "local_file" "config" {
  filename = "out/app.conf"
  content  = "size=${var.size}\n${data.local_file.notice.content}"
}
