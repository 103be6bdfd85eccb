hcasim_layer(models)
target_link_libraries(hcasim_models PUBLIC hcasim::fabric)

add_subdirectory(hca)
add_subdirectory(presets)
