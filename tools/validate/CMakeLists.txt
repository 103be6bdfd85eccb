target_sources(hcasim_tools PRIVATE
  case_run.cc
  hex.cc
  reference.cc
  rule_names.cc
  validate.cc
  validation.cc
)

add_subdirectory(cases)
