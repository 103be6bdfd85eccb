target_sources(hcasim_driver_shim PRIVATE
  blueflame.cc
  completion_queue.cc
  fields.cc
  inspector.cc
  meaning.cc
  receive_queues.cc
  segments.cc
  send_queue.cc
  slot_rules.cc
  store_order.cc
)
