variables {
  network = "192.168.0.0/16"
}

run "other_zones" {
  command = plan
  variables {
    zones = ["west", "north", "east"]
  }
  assert {
    condition     = try(output.subnets["east"], "") == "192.168.2.0/24"
    error_message = "Every zone needs a subnet, in the order of the list."
  }
}

run "no_zones" {
  command = plan
  variables {
    zones = []
  }
  assert {
    condition     = length(output.subnets) == 0
    error_message = "Without zones, there must be no subnet."
  }
}
