run "another_network" {
  command = plan
  variables {
    network = "172.16.0.0/16"
  }
  assert {
    condition     = output.subnets["a"] == "172.16.0.0/24" && output.subnets["b"] == "172.16.1.0/24"
    error_message = "The subnets must lie in var.network, one /24 after the other."
  }
}
