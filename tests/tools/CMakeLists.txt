hcasim_tests(tools tools
  command_test.cc
  report_test.cc
)
target_link_libraries(tools_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(tools_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>")
add_dependencies(tools_tests hcasim)

# Every scenario that is shipped passes.
file(GLOB shipped CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/scenarios/*.yaml)
foreach(scenario IN LISTS shipped)
  add_test(NAME "shipped: ${scenario}" COMMAND hcasim run ${scenario}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("shipped: ${scenario}" PROPERTIES LABELS "shipped;slow")
endforeach()
