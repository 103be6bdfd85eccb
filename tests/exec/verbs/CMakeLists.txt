find_library(IBVERBS_LIBRARY ibverbs REQUIRED)

add_library(verbs_fixture OBJECT card.cc endpoint.cc host.cc link.cc main.cc)
target_include_directories(verbs_fixture PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(verbs_fixture PUBLIC Catch2::Catch2 ${IBVERBS_LIBRARY})

add_executable(exec_tests $<TARGET_OBJECTS:test_runner>
  error_test.cc
  event_test.cc
  invalidate_test.cc
  misuse_test.cc
  process_test.cc
  transfer_test.cc
  window_test.cc
)
target_link_libraries(exec_tests PRIVATE verbs_fixture)
add_dependencies(exec_tests hcasim)
