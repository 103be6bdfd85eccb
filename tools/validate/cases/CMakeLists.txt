find_library(IBVERBS_LIBRARY ibverbs REQUIRED)
find_library(RDMACM_LIBRARY rdmacm REQUIRED)

# The cases know rdma-core, and nothing of the simulator.
add_executable(hcasim_cases
  ../fixture/call.cc
  ../fixture/cq.cc
  ../fixture/endpoint.cc
  ../fixture/host.cc
  ../fixture/link.cc
  ../fixture/qp_states.cc
  ../fixture/receives.cc
  ../fixture/verdict.cc
  ../fixture/watchdog.cc
  completion_queues.cc
  errors.cc
  inline_data.cc
  keys.cc
  lifecycle.cc
  limits.cc
  main.cc
  mixes.cc
  refusals.cc
  rings.cc
  shared_receives.cc
  transfers.cc
  xrc.cc
)
set_target_properties(hcasim_cases PROPERTIES OUTPUT_NAME hcasim-cases)
target_include_directories(hcasim_cases PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(hcasim_cases PRIVATE fmt::fmt ${IBVERBS_LIBRARY} ${RDMACM_LIBRARY})
