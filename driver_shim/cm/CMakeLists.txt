target_sources(hcasim_driver_shim PRIVATE
  address.cc
  connect.cc
  connection.cc
  lookup.cc
  mad.cc
  mad_port.cc
  manager.cc
  messages.cc
  protocol.cc
  reception.cc
)
