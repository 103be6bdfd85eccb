target_sources(hcasim_scenarios PRIVATE
  faults.cc
  form.cc
  objects.cc
  sections.cc
  steps.cc
  workloads.cc
)
