hcasim_tests(driver_shim driver_shim
  cm_test.cc
  cq_test.cc
  datagram_test.cc
  device_test.cc
  iwarp_cm_test.cc
  key_access_test.cc
  key_change_test.cc
  key_family_test.cc
  key_order_test.cc
  key_property_test.cc
  lifetime_test.cc
  mlx4_mailbox_test.cc
  mlx4_wqe_test.cc
  qp_state_test.cc
  ring_test.cc
  scene.cc
  srq_test.cc
  transfer_property_test.cc
  transfer_test.cc
  xrc_test.cc
)
target_link_libraries(driver_shim_tests PRIVATE test_bench)
