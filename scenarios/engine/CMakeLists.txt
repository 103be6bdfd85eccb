target_sources(hcasim_scenarios PRIVATE
  scenario.cc
  scenario_traffic.cc
)

target_sources(hcasim_scenarios PRIVATE
  connect_pair.cc
  glance.cc
  guest_system.cc
  hosted_system.cc
  idle_faults.cc
  node.cc
  pattern.cc
  run_point.cc
  software.cc
  stall_watch.cc
  system.cc
)

# Lowest first. Each includes only those before it, which tests/layers.sh checks.
add_subdirectory(grammar)
add_subdirectory(observers)
add_subdirectory(traces)
add_subdirectory(script)
add_subdirectory(perftest)
add_subdirectory(traffic)
add_subdirectory(iser)
add_subdirectory(load)
