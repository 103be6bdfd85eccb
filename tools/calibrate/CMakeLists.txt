target_sources(hcasim_tools PRIVATE
  calibrate.cc
  calibration.cc
  calibration_text.cc
  key_costs.cc
  knobs.cc
  least_squares.cc
  paste.cc
  perftest_header.cc
  perftest_table.cc
  readings.cc
  surroundings.cc
  testbed.cc
)
target_link_libraries(hcasim_tools PRIVATE cminpack::cminpack yaml-cpp)
