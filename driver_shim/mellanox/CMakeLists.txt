target_sources(hcasim_driver_shim PRIVATE
  mappings.cc
  mtt_table.cc
  work_requests.cc
)
