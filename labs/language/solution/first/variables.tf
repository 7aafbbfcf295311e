variable "project" {
  type = string
}

variable "stage" {
  type    = string
  default = "dev"
}
