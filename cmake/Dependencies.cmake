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

include(${CMAKE_CURRENT_LIST_DIR}/package/SystemC.cmake)
if(NOT TARGET SystemC::systemc)
  message(FATAL_ERROR "SystemC was not found. On Debian it is libsystemc-dev")
endif()
