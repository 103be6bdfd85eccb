hcasim_layer(fabric
  config.cc
  fault_injector.cc
  ib/crc.cc
  ib/headers.cc
  link.cc
  network.cc
  pcap_writer.cc
  port.cc
  switch.cc
  topology.cc
)
target_link_libraries(hcasim_fabric PUBLIC hcasim::sim)
