hcasim_layer(scenarios)
target_link_libraries(hcasim_scenarios PUBLIC hcasim::models)

add_subdirectory(engine)
