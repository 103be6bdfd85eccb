hcasim_tests(run scenarios
  faults_test.cc
  historian_test.cc
  notes_test.cc
  perftest_test.cc
  script_test.cc
  system_test.cc
)
