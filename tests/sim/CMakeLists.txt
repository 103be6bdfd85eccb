hcasim_tests(sim sim
  scheduler_test.cc
  thread_test.cc
  values_test.cc
)
