target_sources(hcasim_tools PRIVATE
  merge.cc
)
