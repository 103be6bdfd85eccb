hcasim_layer(scenarios)
target_link_libraries(hcasim_scenarios PUBLIC hcasim::driver_shim)

add_subdirectory(engine)
add_subdirectory(embed)
