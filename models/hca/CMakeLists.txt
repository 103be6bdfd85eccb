target_sources(hcasim_models PRIVATE
  names.cc
)
