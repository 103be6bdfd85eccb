hcasim_tests(driver_shim driver_shim
  transfer_test.cc
)
target_link_libraries(driver_shim_tests PRIVATE test_bench)
