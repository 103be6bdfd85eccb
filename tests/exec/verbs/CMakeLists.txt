find_library(IBVERBS_LIBRARY ibverbs REQUIRED)
find_library(RDMACM_LIBRARY rdmacm REQUIRED)

add_library(verbs_fixture OBJECT call.cc card.cc endpoint.cc host.cc link.cc main.cc)
target_include_directories(verbs_fixture PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(verbs_fixture PUBLIC Catch2::Catch2 ${IBVERBS_LIBRARY} ${RDMACM_LIBRARY})

add_executable(exec_tests $<TARGET_OBJECTS:test_runner>
  doorbell_test.cc
  error_test.cc
  event_test.cc
  invalidate_test.cc
  iwarp_test.cc
  misuse_test.cc
  process_test.cc
  stag_test.cc
  transfer_test.cc
  window_test.cc
)
target_link_libraries(exec_tests PRIVATE verbs_fixture)
add_dependencies(exec_tests hcasim)

find_library(MLX4_LIBRARY mlx4 REQUIRED)
add_executable(faulty_provider $<TARGET_OBJECTS:test_runner> faulty_provider.cc)
target_link_libraries(faulty_provider PRIVATE verbs_fixture ${MLX4_LIBRARY} ${CMAKE_DL_LIBS})
add_dependencies(exec_tests faulty_provider)
