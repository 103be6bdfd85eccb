hcasim_layer(driver_shim adapter.cc)
target_link_libraries(hcasim_driver_shim PUBLIC hcasim::models)

add_subdirectory(verbs)
add_subdirectory(mellanox)
add_subdirectory(mlx4)
add_subdirectory(cm)
add_subdirectory(checker)
add_subdirectory(hosting)
