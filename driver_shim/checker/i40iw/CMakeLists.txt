target_sources(hcasim_driver_shim PRIVATE
  completion_ring.cc
  fields.cc
  inspector.cc
  meaning.cc
  store_order.cc
  wqe_format.cc
  work_ring.cc
)
