target_sources(hcasim_models PRIVATE
  address_space.cc
  frame_table.cc
  pcie.cc
  pcie_link.cc
  pcix_bus.cc
  sparse_memory.cc
)
