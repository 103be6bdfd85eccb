hcasim_tests(slurm tools
  cluster_test.cc
  options_test.cc
  replies_test.cc
  script_test.cc
  supervisor_test.cc
)
target_compile_definitions(slurm_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>")
add_dependencies(slurm_tests hcasim)

# These cases are hidden from discovery, and share one cluster.
add_test(NAME "slurm: on a real cluster"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster $<TARGET_FILE:slurm_tests> --warn NoTests [cluster])
set_tests_properties("slurm: on a real cluster" PROPERTIES LABELS "slurm;slow" TIMEOUT 600)
