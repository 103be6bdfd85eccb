target_sources(hcasim_models PRIVATE
  card.cc
  doorbells.cc
  formats.cc
  key_codec.cc
  wqe_decoder.cc
)
