target_sources(exec_tests PRIVATE
  card.cc
  endpoint.cc
  error_test.cc
  event_test.cc
  host.cc
  invalidate_test.cc
  link.cc
  main.cc
  misuse_test.cc
  process_test.cc
  transfer_test.cc
  window_test.cc
)
