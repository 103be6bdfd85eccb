hcasim_tests(calibrate tools
  command_test.cc
  fit_test.cc
  preset_file_test.cc
  readings_test.cc
)
target_compile_definitions(calibrate_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>")
add_dependencies(calibrate_tests hcasim)
