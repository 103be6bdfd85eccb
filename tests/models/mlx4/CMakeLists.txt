hcasim_tests(mlx4 models
  entries_test.cc
  wqe_test.cc
)
