hcasim_tests(device_files driver_shim
  machine.cc
  rdma_cm_test.cc
  sysfs_test.cc
  uverbs_test.cc
)
target_link_libraries(device_files_tests PRIVATE test_bench)
