provider "google" {
  project = "my-project"
  region  = "europe-west1"
  zone    = "europe-west1-b"
}

variable "name" {
  description = "The name of the network and of the machine."
  type        = string
  default     = "web"
}

variable "range" {
  description = "The addresses of the subnet."
  type        = string
  default     = "10.0.1.0/24"
}

variable "port" {
  description = "The port of the web server."
  type        = number
  default     = 8080
}

variable "office" {
  description = "The addresses from which people may log in."
  type        = string
  default     = "198.51.100.0/24"
}
