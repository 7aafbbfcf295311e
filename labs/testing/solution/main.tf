resource "local_file" "config" {
  filename = "out/app.conf"
  content  = "size=${var.size}\n${data.local_file.notice.content}"

  lifecycle {
    precondition {
      condition     = var.size >= var.minimum
      error_message = "The size is below the minimum."
    }
  }
}
