target_sources(checker_tests PRIVATE
  completion_test.cc
  fields_test.cc
  order_test.cc
  post_test.cc
)
