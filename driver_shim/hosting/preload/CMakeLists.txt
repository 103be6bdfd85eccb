# It decodes and steps x86-64 instructions. Elsewhere the rest of hcasim builds without it.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(WARNING "hcasim exec needs x86-64, so its library is left out")
  add_custom_target(hcasim_preload)
  return()
endif()

# The library runs inside other people's programs, which may bring a sanitizer and a C++ runtime
# of their own. So it has neither.
foreach(property IN ITEMS COMPILE_OPTIONS LINK_OPTIONS COMPILE_DEFINITIONS)
  get_directory_property(values ${property})
  list(FILTER values EXCLUDE REGEX "sanitize|_GLIBCXX_ASSERTIONS")
  set_directory_properties(PROPERTIES ${property} "${values}")
endforeach()

find_path(IBVERBS_INCLUDE_DIR infiniband/verbs.h REQUIRED)

add_library(hcasim_preload MODULE
  blocking_hooks.cc
  clocks.cc
  commands.cc
  connection.cc
  file_hooks.cc
  files.cc
  instructions.cc
  interruptible_hooks.cc
  memory_keeper.cc
  mmio.cc
  path_hooks.cc
  paths.cc
  poll_ops.cc
  post_ops.cc
  process_hooks.cc
  queue_hooks.cc
  reports.cc
  run.cc
  signal_hooks.cc
  sleep_hooks.cc
  socket_hooks.cc
  spin_probe.cc
  store_order.cc
  store_trap.cc
  system.cc
  timeline.cc
  traps.cc
  verbs_ops.cc
)
target_include_directories(hcasim_preload PRIVATE ${PROJECT_SOURCE_DIR} ${IBVERBS_INCLUDE_DIR})
target_compile_options(hcasim_preload PRIVATE -O2 -U_FORTIFY_SOURCE -fno-exceptions -fno-rtti
                                              -ftls-model=initial-exec)
# Binding at load keeps the dynamic linker out of signal handlers.
target_link_options(hcasim_preload PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--exclude-libs,ALL LINKER:--as-needed LINKER:-z,now LINKER:-z,defs)
set_target_properties(hcasim_preload PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
)
