target_sources(hcasim_tools PRIVATE
  devices.cc
  hex.cc
  reference.cc
  run.cc
  run_settings.cc
  sensitivity.cc
)
