target_sources(hcasim_driver_shim PRIVATE
  call.cc
  card.cc
  context.cc
  cqs.cc
  create_qp.cc
  events.cc
  file.cc
  marshal.cc
  memory.cc
  qps.cc
  srqs.cc
  verb.cc
)
