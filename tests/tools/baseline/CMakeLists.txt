hcasim_tests(baseline tools
  baseline_test.cc
  ci_reports_test.cc
  update_test.cc
)
target_link_libraries(baseline_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(baseline_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>")
add_dependencies(baseline_tests hcasim)
