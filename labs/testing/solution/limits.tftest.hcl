run "too_small" {
  command = plan

  variables {
    stage = "dev"
    size  = 0
  }

  expect_failures = [var.size]
}

run "smallest" {
  command = plan

  variables {
    stage = "dev"
    size  = 1
  }
}

run "largest" {
  command = plan

  variables {
    stage = "dev"
    size  = 9
  }
}

run "too_large" {
  command = plan

  variables {
    stage = "dev"
    size  = 10
  }

  expect_failures = [var.size]
}
