variable "port" {
  type    = number
  default = YOUR_PORT
}
