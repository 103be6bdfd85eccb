hcasim_tests(sweep tools
  faults_test.cc
  parts_test.cc
  resume_test.cc
  shard_test.cc
)
target_compile_definitions(sweep_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>")
add_dependencies(sweep_tests hcasim)
