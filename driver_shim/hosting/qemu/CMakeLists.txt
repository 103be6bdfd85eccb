target_sources(hcasim_driver_shim PRIVATE
  bridge.cc
  guest_memory.cc
  guest_pacer.cc
  proxy_link.cc
  qtest_link.cc
  slot.cc
)
