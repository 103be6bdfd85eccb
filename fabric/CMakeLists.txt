hcasim_layer(fabric
  config.cc
  fault_injector.cc
  framing.cc
  ib/crc.cc
  ib/headers.cc
  iwarp/checksums.cc
  iwarp/fpdu.cc
  iwarp/segment.cc
  iwarp/start_frame.cc
  link.cc
  network.cc
  pcap_writer.cc
  port.cc
  switch.cc
  topology.cc
)
target_link_libraries(hcasim_fabric PUBLIC hcasim::sim)
