target_sources(hcasim_driver_shim PRIVATE
  connecting.cc
  file.cc
  ib/endpoint.cc
  ib/events.cc
  ib/subnet.cc
  ib/transport.cc
  iwarp/endpoint.cc
  iwarp/transport.cc
  listening.cc
  parameters.cc
  port_table.cc
  registry.cc
  resolution.cc
  socket_address.cc
)
