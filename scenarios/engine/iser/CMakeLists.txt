target_sources(hcasim_scenarios PRIVATE
  breakdown.cc
  buffers.cc
  critical_path.cc
  endpoint.cc
  fmr_pool.cc
  initiator.cc
  iser.cc
  key_exposure.cc
  key_pool.cc
  meter.cc
  notes.cc
  pdu.cc
  poller.cc
  rules.cc
  target.cc
  transfers.cc
)
