target_sources(hcasim_driver_shim PRIVATE
  address.cc
  connect.cc
  connection.cc
  ib/lookup.cc
  ib/mad.cc
  ib/mad_port.cc
  ib/manager.cc
  ib/messages.cc
  ib/protocol.cc
  ib/reception.cc
  iwarp/manager.cc
  manager.cc
)
