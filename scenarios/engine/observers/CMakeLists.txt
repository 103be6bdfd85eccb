target_sources(hcasim_scenarios PRIVATE
  counters.cc
  quantiles.cc
)
