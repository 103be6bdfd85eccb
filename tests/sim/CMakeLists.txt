hcasim_tests(sim sim
  thread_test.cc
)
