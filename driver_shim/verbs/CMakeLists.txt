target_sources(hcasim_driver_shim PRIVATE
  cq.cc
  qp.cc
  qp_attributes.cc
  result.cc
)
