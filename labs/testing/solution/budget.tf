check "budget" {
  assert {
    condition     = var.size <= var.budget
    error_message = "The size is over the budget."
  }
}
