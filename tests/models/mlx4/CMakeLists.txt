hcasim_tests(mlx4 models
  cq_test.cc
  datagram_test.cc
  doorbell_test.cc
  entries_test.cc
  fault_test.cc
  firmware_test.cc
  idle_cycles_test.cc
  linux_test.cc
  management_test.cc
  random_input_test.cc
  rig.cc
  special_qp_test.cc
  srq_test.cc
  subnet_agent_test.cc
  transport_test.cc
  wqe_test.cc
)
