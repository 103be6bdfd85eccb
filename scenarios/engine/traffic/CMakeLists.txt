target_sources(hcasim_scenarios PRIVATE
  meter.cc
  pairs.cc
  payload.cc
  receiver.cc
  requester.cc
  responder.cc
  traffic.cc
)
