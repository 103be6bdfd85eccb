target_sources(checker_tests PRIVATE
  request_log_test.cc
  rules_test.cc
)
