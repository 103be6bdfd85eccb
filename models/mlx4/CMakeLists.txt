target_sources(hcasim_models PRIVATE
  layouts/codes.cc
)
