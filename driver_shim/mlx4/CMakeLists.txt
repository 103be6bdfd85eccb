target_sources(hcasim_driver_shim PRIVATE
  abi.cc
  driver/commands.cc
  driver/core.cc
  driver/driver.cc
  driver/event_queue.cc
  driver/icm.cc
  driver/keys.cc
  driver/qp_mailbox.cc
  driver/queues.cc
  provider/context.cc
  provider/cq.cc
  provider/qp.cc
  provider/rings.cc
  provider/wqe_builder.cc
)
