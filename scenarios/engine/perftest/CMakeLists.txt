target_sources(hcasim_scenarios PRIVATE
  loops.cc
  perftest.cc
  program.cc
)
