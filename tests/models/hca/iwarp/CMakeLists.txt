hcasim_tests(iwarp models
  connection_test.cc
  rig.cc
  terminate_test.cc
  transfer_test.cc
)
