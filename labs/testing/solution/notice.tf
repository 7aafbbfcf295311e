data "local_file" "notice" {
  filename = "notice.txt"

  lifecycle {
    postcondition {
      condition     = strcontains(self.content, var.owner)
      error_message = "The notice does not name the owner."
    }
  }
}
