target_sources(hcasim_models PRIVATE
  async_events.cc
  card.cc
  formats.cc
  layouts/codes.cc
  layouts/stag.cc
  wqe_decoder.cc
)
