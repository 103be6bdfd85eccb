target_sources(hcasim_models PRIVATE
  connectx3.cc
  parameters.cc
  preset.cc
)
