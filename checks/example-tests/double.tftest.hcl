# For the example of the library check lab-tests.
run "doubles" {
  variables {
    size = 21
  }
  assert {
    condition     = output.double == 42
    error_message = "The output must be twice the size."
  }
}
