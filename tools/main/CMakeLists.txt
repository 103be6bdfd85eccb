add_executable(hcasim
  calibrate_options.cc
  common_options.cc
  main.cc
  program_options.cc
  reference_options.cc
  run_options.cc
)
target_link_libraries(hcasim PRIVATE hcasim::tools hcasim_main CLI11::CLI11)
target_compile_definitions(hcasim PRIVATE HCASIM_VERSION="${PROJECT_VERSION}")
add_dependencies(hcasim hcasim_cases hcasim_preload)
hcasim_write_manual(hcasim)
