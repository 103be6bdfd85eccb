hcasim_layer(embed
  setup.cc
  tlm/bus_master.cc
  tlm/card.cc
  tlm/dma_port.cc
  tlm/fabric.cc
  tlm/pacer.cc
  tlm/payloads.cc
  tlm/processor.cc
  tlm/register_port.cc
  workload/testbed.cc
)
target_link_libraries(hcasim_embed PUBLIC hcasim::scenarios SystemC::systemc)
target_compile_features(hcasim_embed PUBLIC cxx_std_20)

# What find_package(hcasim) gives.
add_library(hcasim::hcasim ALIAS hcasim_embed)
set_target_properties(hcasim_embed PROPERTIES EXPORT_NAME hcasim)

# Installed headers are a promise. Users include only these two.
target_sources(hcasim_embed PUBLIC FILE_SET HEADERS BASE_DIRS include
                                   FILES include/hcasim/tlm.h include/hcasim/workload.h)

set(own_headers setup.h tlm/card.h tlm/fabric.h tlm/processor.h workload/testbed.h)
# The verbs, and all that they include.
set(verbs_headers
  driver_shim/verbs/addressing.h
  driver_shim/verbs/attributes.h
  driver_shim/verbs/context.h
  driver_shim/verbs/cq.h
  driver_shim/verbs/driver.h
  driver_shim/verbs/observations.h
  driver_shim/verbs/observer.h
  driver_shim/verbs/qp.h
  driver_shim/verbs/qp_attributes.h
  driver_shim/verbs/reporting.h
  driver_shim/verbs/result.h
  driver_shim/verbs/specs.h
  driver_shim/verbs/srq.h
  driver_shim/verbs/work.h
  driver_shim/verbs/work_completion.h
  fabric/config.h
  models/hca/types.h
  models/host/address_space.h
  models/host/bus_timing.h
  models/host/config.h
  models/host/frame_table.h
  models/host/host.h
  models/host/memory.h
  models/host/pci_function.h
  models/host/pcie.h
  models/host/sparse_memory.h
  sim/agenda.h
  sim/buffer.h
  sim/bytes.h
  sim/invariant.h
  sim/kernel.h
  sim/modulus.h
  sim/names.h
  sim/probe.h
  sim/queue.h
  sim/scheduler.h
  sim/simulation.h
  sim/span.h
  sim/stage.h
  sim/thread.h
  sim/time.h
)
list(TRANSFORM verbs_headers PREPEND ${PROJECT_SOURCE_DIR}/)
target_sources(hcasim_embed PUBLIC FILE_SET included TYPE HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}
                                   FILES ${own_headers} ${verbs_headers})
