target_sources(hcasim_driver_shim PRIVATE
  connect.cc
  connection.cc
  mad_port.cc
  manager.cc
  messages.cc
  protocol.cc
)
