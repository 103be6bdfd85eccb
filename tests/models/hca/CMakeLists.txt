hcasim_tests(hca driver_shim
  cache_test.cc
  stage_table_test.cc
)
target_link_libraries(hca_tests PRIVATE test_bench)
