hcasim_tests(run scenarios
  notes_test.cc
  perftest_test.cc
  script_test.cc
  system_test.cc
)
