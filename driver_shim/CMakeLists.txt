hcasim_layer(driver_shim)
target_link_libraries(hcasim_driver_shim PUBLIC hcasim::models)

add_subdirectory(verbs)
add_subdirectory(cm)
add_subdirectory(checker)
