hcasim_tests(i40iw driver_shim
  event_test.cc
  layout_test.cc
  queue_test.cc
  random_input_test.cc
  stag_test.cc
)
target_link_libraries(i40iw_tests PRIVATE test_bench)
