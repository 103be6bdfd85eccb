target_sources(hcasim_driver_shim PRIVATE
  context.cc
  structures.cc
)
