# Everything comes from the system's packages. The build downloads nothing.

find_package(Boost 1.74 REQUIRED COMPONENTS context)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)

find_path(CMINPACK_INCLUDE_DIR cminpack.h PATH_SUFFIXES cminpack-1 REQUIRED)
find_library(CMINPACK_LIBRARY cminpack REQUIRED)
add_library(cminpack::cminpack INTERFACE IMPORTED)
target_include_directories(cminpack::cminpack INTERFACE ${CMINPACK_INCLUDE_DIR})
target_link_libraries(cminpack::cminpack INTERFACE ${CMINPACK_LIBRARY})

find_path(SYSTEMC_INCLUDE_DIR systemc REQUIRED)
find_library(SYSTEMC_LIBRARY systemc REQUIRED)
add_library(SystemC::systemc INTERFACE IMPORTED)
target_include_directories(SystemC::systemc INTERFACE ${SYSTEMC_INCLUDE_DIR})
target_link_libraries(SystemC::systemc INTERFACE ${SYSTEMC_LIBRARY})
# Debian builds SystemC as C++17, and the link fails unless its headers are told so.
target_compile_definitions(SystemC::systemc INTERFACE SC_CPLUSPLUS=201703L)
