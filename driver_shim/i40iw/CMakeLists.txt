target_sources(hcasim_driver_shim PRIVATE
  abi.cc
  driver/calls.cc
  driver/core.cc
  driver/cqs.cc
  driver/description.cc
  driver/driver.cc
  driver/event_queue.cc
  driver/pble_pool.cc
  driver/qps.cc
  driver/stags.cc
  provider/context.cc
  provider/cq.cc
  provider/qp.cc
  provider/rings.cc
  provider/wqe_builder.cc
)
