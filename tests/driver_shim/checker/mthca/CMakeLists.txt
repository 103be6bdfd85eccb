target_sources(checker_tests PRIVATE
  cq_test.cc
  decode_test.cc
  order_test.cc
  receive_test.cc
  rig.cc
  send_test.cc
)
