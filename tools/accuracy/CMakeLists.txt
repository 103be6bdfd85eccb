hcasim_layer(accuracy
  catalogue.cc
  command.cc
  errors.cc
  page.cc
  plot.cc
  read_catalogue.cc
  scale.cc
  simulate.cc
  tables.cc
)
target_link_libraries(hcasim_accuracy PUBLIC hcasim::tools)

add_executable(accuracy main.cc)
target_link_libraries(accuracy PRIVATE hcasim::accuracy hcasim_main CLI11::CLI11)
