hcasim_tests(embed embed platform_test.cc sockets_test.cc testbed_test.cc)

# The installation's test builds the examples as a user would. Here they meet the project's warnings
# and its lint.
foreach(example platform workload)
  add_executable(example_${example} ${PROJECT_SOURCE_DIR}/docs/examples/${example}/${example}.cc)
  target_link_libraries(example_${example} PRIVATE hcasim::embed)
  add_test(NAME "embed: the ${example} example verifies its data" COMMAND example_${example})
  set_tests_properties("embed: the ${example} example verifies its data" PROPERTIES LABELS embed)
endforeach()
