hcasim_tests(tools tools
  command_test.cc
  exec_cleanup_test.cc
  exec_test.cc
  report_test.cc
)
target_link_libraries(tools_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(tools_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>")
target_compile_definitions(tools_tests PRIVATE VERBS_CASES="$<TARGET_FILE:exec_tests>")
add_dependencies(tools_tests hcasim exec_tests)

# A sanitizer's runtime cannot be linked statically, so this takes none of the project's options.
add_executable(static_program static_program.cc)
set_target_properties(static_program PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS -static)
target_compile_definitions(tools_tests PRIVATE STATIC_PROGRAM="$<TARGET_FILE:static_program>")
add_dependencies(tools_tests static_program)

# Every scenario that is shipped passes.
file(GLOB shipped CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/scenarios/*.yaml)
foreach(scenario IN LISTS shipped)
  add_test(NAME "shipped: ${scenario}" COMMAND hcasim run ${scenario}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("shipped: ${scenario}" PROPERTIES LABELS "shipped;slow")
endforeach()
