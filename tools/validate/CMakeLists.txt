target_sources(hcasim_tools PRIVATE
  case_run.cc
  validate.cc
  validation.cc
)

add_subdirectory(cases)
