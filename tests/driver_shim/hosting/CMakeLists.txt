hcasim_tests(hosting driver_shim
  memory_test.cc
  server_test.cc
  stand.cc
)

add_subdirectory(files)
