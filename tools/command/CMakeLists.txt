target_sources(hcasim_tools PRIVATE
  devices.cc
  out_folder.cc
  point_pool.cc
  progress.cc
  progress_display.cc
  run.cc
  run_settings.cc
  scenario_files.cc
  sensitivity.cc
)

add_executable(hcasim main.cc)
target_link_libraries(hcasim PRIVATE hcasim::tools hcasim_main CLI11::CLI11)
target_compile_definitions(hcasim PRIVATE HCASIM_VERSION="${PROJECT_VERSION}")
add_dependencies(hcasim hcasim_cases hcasim_preload)
hcasim_write_manual(hcasim)
