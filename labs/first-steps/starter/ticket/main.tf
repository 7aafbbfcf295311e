resource "random_id" "ticket" {
byte_length=4
}

resource "local_file" "ticket" {
      filename = "ticket.txt"
  content = "ticket ${random_id.tikcet.hex}\n"
}
