hcasim_layer(tools)
target_link_libraries(hcasim_tools PUBLIC hcasim::scenarios PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(accuracy)
add_subdirectory(command)
add_subdirectory(exec)
add_subdirectory(report)
add_subdirectory(validate)
