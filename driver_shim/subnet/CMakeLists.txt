target_sources(hcasim_driver_shim PRIVATE
  activation.cc
  administrator.cc
  directory.cc
  endpoint.cc
  groups.cc
  mad.cc
  manager.cc
  own_node.cc
  paths.cc
  query.cc
  tables.cc
)
