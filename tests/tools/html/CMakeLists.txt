hcasim_tests(html tools
  browser_test.cc
  conclusion_test.cc
  overview_test.cc
  page_test.cc
)
target_link_libraries(html_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(html_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>")
add_dependencies(html_tests hcasim)
