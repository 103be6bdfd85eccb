hcasim_tests(traces scenarios
  ladder_test.cc
  timeline_test.cc
  traces_test.cc
  vcd_test.cc
)
target_link_libraries(traces_tests PRIVATE nlohmann_json::nlohmann_json)
