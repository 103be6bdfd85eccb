hcasim_layer(schema
  parameters.cc
  schema.cc
  sweep.cc
  values.cc
)
target_link_libraries(hcasim_schema PUBLIC hcasim::scenarios nlohmann_json::nlohmann_json)

add_executable(scenario_schema main.cc)
target_link_libraries(scenario_schema PRIVATE hcasim::schema hcasim_main)
