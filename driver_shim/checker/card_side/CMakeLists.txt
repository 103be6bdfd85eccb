target_sources(hcasim_driver_shim PRIVATE
  card_rules.cc
  post_watch.cc
  queue_judge.cc
  request_log.cc
  send_ring.cc
)
