hcasim_tests(run scenarios
  perftest_test.cc
  script_test.cc
  system_test.cc
)
