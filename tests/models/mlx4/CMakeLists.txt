hcasim_tests(mlx4 models
  doorbell_test.cc
  entries_test.cc
  firmware_test.cc
  random_input_test.cc
  rig.cc
  wqe_test.cc
)
