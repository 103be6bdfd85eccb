# Everything comes from the system's packages. The build downloads nothing.

find_package(Boost 1.74 REQUIRED COMPONENTS context)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)

find_path(SYSTEMC_INCLUDE_DIR systemc REQUIRED)
find_library(SYSTEMC_LIBRARY systemc REQUIRED)
add_library(SystemC::systemc INTERFACE IMPORTED)
target_include_directories(SystemC::systemc INTERFACE ${SYSTEMC_INCLUDE_DIR})
target_link_libraries(SystemC::systemc INTERFACE ${SYSTEMC_LIBRARY})
# Debian builds SystemC as C++17, and the link fails unless its headers are told so.
target_compile_definitions(SystemC::systemc INTERFACE SC_CPLUSPLUS=201703L)
