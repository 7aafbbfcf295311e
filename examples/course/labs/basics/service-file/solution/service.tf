resource "local_file" "settings" {
  filename        = "${path.module}/out/service.yaml"
  content         = yamlencode({ name = "YOUR_SERVICE", port = var.port })
  file_permission = "0600"
}
