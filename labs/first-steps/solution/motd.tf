resource "local_file" "motd" {
  filename = "motd.txt"
  content  = "Welcome to ${random_pet.server.id}\n"
}
