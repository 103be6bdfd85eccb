target_sources(hcasim_driver_shim PRIVATE
  allocators.cc
  context.cc
  cq.cc
  dma_watcher.cc
  driver.cc
  inline_data.cc
  limits.cc
  owners.cc
  page_layout.cc
  qp.cc
  qp_attributes.cc
  result.cc
  work_completion.cc
)
