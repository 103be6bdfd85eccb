target_sources(hcasim_driver_shim PRIVATE
  text.cc
  tree.cc
)
