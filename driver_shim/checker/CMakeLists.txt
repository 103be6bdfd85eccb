target_sources(hcasim_driver_shim PRIVATE
  key_historian.cc
)
