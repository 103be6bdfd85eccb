target_sources(hcasim_scenarios PRIVATE
  scenario.cc
)
