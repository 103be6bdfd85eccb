hcasim_tests(iser scenarios
  capture_test.cc
  cards_test.cc
  initiators_test.cc
  rules_test.cc
  workload_test.cc
)
