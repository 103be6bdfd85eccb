hcasim_tests(mthca driver_shim
  doorbell_test.cc
  flush_test.cc
  key_test.cc
  linking_test.cc
  random_input_test.cc
  rig.cc
  wqe_test.cc
)
target_link_libraries(mthca_tests PRIVATE test_bench)
