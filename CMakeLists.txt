cmake_minimum_required(VERSION 3.25)
project(hcasim VERSION 0.1.0 DESCRIPTION "A cycle-accurate simulator of RDMA adapters" LANGUAGES CXX)

option(HCASIM_TESTS "Build the tests" OFF)
option(HCASIM_WERROR "Treat compiler warnings as errors" OFF)
option(HCASIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HCASIM_UNITY "Compile each folder as one unit" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layout.cmake)

# Lowest layer first. Each uses only those before it.
add_subdirectory(sim)
add_subdirectory(fabric)
add_subdirectory(models)
add_subdirectory(driver_shim)
add_subdirectory(scenarios)
add_subdirectory(tools)

include(cmake/Install.cmake)
include(cmake/Export.cmake)
include(cmake/Debian.cmake)

if(HCASIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(HCASIM_UNITY)
  include(cmake/Unity.cmake)
  hcasim_compile_by_folder(${PROJECT_SOURCE_DIR})
endif()
