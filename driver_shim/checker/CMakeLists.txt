add_subdirectory(mlx4)
target_sources(hcasim_driver_shim PRIVATE
  checker.cc
  descriptor.cc
  families.cc
  finding.cc
  key_historian.cc
  rules.cc
)
add_subdirectory(i40iw)
