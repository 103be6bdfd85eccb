target_sources(hcasim_scenarios PRIVATE
  expectations.cc
  leftovers.cc
  objects.cc
  posting.cc
  script.cc
)
