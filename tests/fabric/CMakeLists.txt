hcasim_tests(fabric fabric
  capture_test.cc
  faults_test.cc
  headers_test.cc
  iwarp_test.cc
  network_test.cc
)
