target_sources(hcasim_scenarios PRIVATE
  expectations.cc
  objects.cc
  posting.cc
  script.cc
)
