hcasim_tests(checker driver_shim
  faulty_provider.cc
  poll_test.cc
  post_test.cc
  request_test.cc
)
target_link_libraries(checker_tests PRIVATE test_bench)

# Each family's folder adds its sources to checker_tests.
add_subdirectory(mlx4)
add_subdirectory(i40iw)
add_subdirectory(mthca)
add_subdirectory(card_side)
