hcasim_layer(sim
  agenda.cc
  buffer.cc
  invariant.cc
  kernel.cc
  scheduler.cc
  statistics.cc
  thread.cc
  time_window.cc
  units.cc
)
target_link_libraries(hcasim_sim PUBLIC Boost::headers fmt::fmt
                                 PRIVATE Boost::context SystemC::systemc)

# main(), for programs that define sc_main().
add_library(hcasim_main OBJECT main.cc)
target_link_libraries(hcasim_main PUBLIC SystemC::systemc)
