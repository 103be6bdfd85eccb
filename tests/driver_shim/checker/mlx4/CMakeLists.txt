target_sources(checker_tests PRIVATE
  completion_test.cc
  fields_test.cc
  order_test.cc
  receive_test.cc
  send_test.cc
)
