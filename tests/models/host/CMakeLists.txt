hcasim_tests(host models
  memory_test.cc
  pcie_link_test.cc
  pcie_test.cc
  pcix_bus_test.cc
)
