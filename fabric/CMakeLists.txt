hcasim_layer(fabric
  config.cc
)
target_link_libraries(hcasim_fabric PUBLIC hcasim::sim)
