# Defines SystemC::systemc if it finds SystemC. The build and the installed package both use this.
# A platform that has the target already keeps its own.
if(TARGET SystemC::systemc)
  return()
endif()

find_path(SYSTEMC_INCLUDE_DIR systemc)
find_library(SYSTEMC_LIBRARY systemc)
if(SYSTEMC_INCLUDE_DIR AND SYSTEMC_LIBRARY)
  add_library(SystemC::systemc INTERFACE IMPORTED)
  target_include_directories(SystemC::systemc INTERFACE ${SYSTEMC_INCLUDE_DIR})
  target_link_libraries(SystemC::systemc INTERFACE ${SYSTEMC_LIBRARY})
  # Debian builds SystemC as C++17, and the link fails unless its headers are told so.
  target_compile_definitions(SystemC::systemc INTERFACE SC_CPLUSPLUS=201703L)
endif()
