hcasim_tests(external models
  config_space_test.cc
  interrupt_test.cc
)
