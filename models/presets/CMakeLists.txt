target_sources(hcasim_models PRIVATE
  connectx3.cc
  infinihost.cc
  parameters.cc
  preset.cc
  x722.cc
)
