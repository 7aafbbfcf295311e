run "small_dev" {
  command = plan

  variables {
    stage = "dev"
    size  = 1
  }

  assert {
    condition     = output.name == "shop-dev"
    error_message = "The name is wrong."
  }

  assert {
    condition     = output.replicas == 1 && !output.backups
    error_message = "Only prod gets a spare and backups."
  }
}

run "small_prod" {
  command = plan

  variables {
    stage = "prod"
    size  = 1
  }

  assert {
    condition     = output.name == "shop-prod"
    error_message = "The name is wrong."
  }

  assert {
    condition     = output.replicas == 2 && output.backups
    error_message = "Prod needs a spare and backups."
  }
}

run "large_prod" {
  command = plan

  variables {
    stage = "prod"
    size  = 5
  }

  assert {
    condition     = output.replicas == 5
    error_message = "The replicas do not follow the size."
  }
}
