data "local_file" "notice" {
  filename = "notice.txt"
}
