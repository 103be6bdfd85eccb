hcasim_tests(run scenarios
  cards_test.cc
  checker_test.cc
  faults_test.cc
  historian_test.cc
  notes_test.cc
  perftest_test.cc
  script_test.cc
  system_test.cc
  timing_test.cc
  traffic_test.cc
)
