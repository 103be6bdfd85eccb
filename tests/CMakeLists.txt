find_package(Catch2 2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

# Catch2's runner is slow to compile, so all test programs share one.
add_library(test_runner OBJECT support/runner.cc)
target_link_libraries(test_runner PUBLIC Catch2::Catch2 SystemC::systemc)

# Two booted nodes, for tests of the whole stack.
add_library(test_bench STATIC support/bench.cc support/cards.cc)
target_link_libraries(test_bench PUBLIC hcasim::driver_shim)

# hcasim_tests(NAME LAYER SOURCES...) makes the program NAME_tests, whose cases have the label NAME
# and run at the top of the source tree. A build with sanitizers leaves out cases tagged [slow]
# or [no-sanitizers].
function(hcasim_tests name layer)
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE hcasim::${layer} hcasim_main test_runner rapidcheck)
  if(HCASIM_SANITIZE)
    set(selection TEST_SPEC "~[slow]~[no-sanitizers]~[.]")
  endif()
  catch_discover_tests(${name}_tests ${selection} TEST_PREFIX "${name}: "
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES LABELS ${name})
endfunction()

add_test(NAME "layers: includes point only downward"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh . scenarios scenarios/engine tools
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties("layers: includes point only downward" PROPERTIES LABELS layers)

add_subdirectory(sim)
add_subdirectory(fabric)
add_subdirectory(models/host)
add_subdirectory(models/hca)
add_subdirectory(models/hca/iwarp)
add_subdirectory(models/mlx4)
add_subdirectory(models/external)
add_subdirectory(exec)
add_subdirectory(install)
add_subdirectory(driver_shim)
add_subdirectory(driver_shim/checker)
add_subdirectory(driver_shim/i40iw)
add_subdirectory(driver_shim/mthca)
add_subdirectory(driver_shim/subnet)
add_subdirectory(driver_shim/hosting)
add_subdirectory(driver_shim/hosting/process)
add_subdirectory(driver_shim/hosting/qemu)
add_subdirectory(scenarios/embed)
add_subdirectory(scenarios/load)
add_subdirectory(tools)
add_subdirectory(tools/accuracy)
add_subdirectory(tools/baseline)
add_subdirectory(tools/calibrate)
add_subdirectory(tools/sweep)
add_subdirectory(tools/schema)
add_subdirectory(tools/slurm)
add_subdirectory(tools/html)
add_subdirectory(scenarios/run)
add_subdirectory(scenarios/iser)
add_subdirectory(scenarios/traces)
add_subdirectory(vm/command)
add_subdirectory(vm/ipoib)
add_subdirectory(vm/report)
add_subdirectory(vm/driver)
add_subdirectory(vm/iser)
