hcasim_tests(tools tools
  command_test.cc
  exec_cleanup_test.cc
  exec_test.cc
  hex_test.cc
  reference_test.cc
  report_test.cc
  sensitivity_test.cc
  validate_test.cc
)
target_link_libraries(tools_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(tools_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>")
target_compile_definitions(tools_tests PRIVATE VERBS_CASES="$<TARGET_FILE:exec_tests>")
target_compile_definitions(tools_tests PRIVATE
  KNOWN_FINDINGS="${CMAKE_CURRENT_SOURCE_DIR}/known_findings")
add_dependencies(tools_tests hcasim exec_tests)

# A sanitizer's runtime cannot be linked statically, so this takes none of the project's options.
add_executable(static_program static_program.cc)
set_target_properties(static_program PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS -static)
target_compile_definitions(tools_tests PRIVATE STATIC_PROGRAM="$<TARGET_FILE:static_program>")
add_dependencies(tools_tests static_program)

add_library(spinning_verb MODULE spinning_verb.cc)
target_compile_definitions(tools_tests PRIVATE SPINNING_VERB="$<TARGET_FILE:spinning_verb>")
add_dependencies(tools_tests spinning_verb)

add_test(NAME "shipped: the scenarios match their baseline and the README"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shipped.sh $<TARGET_FILE:hcasim>
                 ${PROJECT_BINARY_DIR}/reports
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties("shipped: the scenarios match their baseline and the README"
                     PROPERTIES LABELS "shipped;slow")

foreach(device IN ITEMS connectx3 tavor arbel x722)
  add_test(NAME "validate: ${device}"
           COMMAND tools_tests --warn NoTests "*known findings on ${device}")
  set_tests_properties("validate: ${device}" PROPERTIES LABELS "validate;slow")
endforeach()
