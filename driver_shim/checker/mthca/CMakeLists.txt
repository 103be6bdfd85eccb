target_sources(hcasim_driver_shim PRIVATE
  completion_queue.cc
  cqes.cc
  fields.cc
  inspector.cc
  queue.cc
  receive_queue.cc
  send_queue.cc
  send_wqes.cc
  shared_queue.cc
  store_order.cc
  work_queue.cc
)
