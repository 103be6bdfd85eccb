target_sources(hcasim_scenarios PRIVATE
  card_room.cc
  error.cc
  field.cc
  override.cc
  preset_file.cc
  read_fabric.cc
  read_faults.cc
  read_nodes.cc
  read_objects.cc
  read_requests.cc
  read_scenario.cc
  read_steps.cc
  read_traffic.cc
  read_workloads.cc
  script_scope.cc
  study.cc
  system_file.cc
  text.cc
  traffic_needs.cc
  value.cc
  yaml.cc
  yaml_limits.cc
)
target_link_libraries(hcasim_scenarios PRIVATE yaml-cpp)
