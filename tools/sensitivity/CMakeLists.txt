target_sources(hcasim_tools PRIVATE
  assumptions.cc
  figure.cc
  inquiry.cc
  search.cc
  trials.cc
)
