hcasim_layer(models)
target_link_libraries(hcasim_models PUBLIC hcasim::fabric)

add_subdirectory(host)
add_subdirectory(hca)
add_subdirectory(mellanox)
add_subdirectory(mlx4)
add_subdirectory(mthca)
add_subdirectory(presets)
