hcasim_tests(subnet driver_shim
  administrator_test.cc
  capture_test.cc
  groups_test.cc
  manager_test.cc
)
