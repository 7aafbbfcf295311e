variable "size" {
  description = "How many servers to run."
  type        = number
  default     = 2
}

variable "minimum" {
  description = "With fewer servers, the app falls over."
  type        = number
  default     = 2
}

variable "budget" {
  description = "More servers cost more than was agreed."
  type        = number
  default     = 5
}

variable "owner" {
  description = "Whom to ask when the app is down."
  type        = string
  default     = "the web team"
}
