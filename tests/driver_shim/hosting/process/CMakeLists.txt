# What the preload library must withstand in a program. These run under hcasim exec.

find_library(MLX4_LIBRARY mlx4 REQUIRED)

add_executable(process_tests
  $<TARGET_OBJECTS:test_runner>
  ${PROJECT_SOURCE_DIR}/driver_shim/hosting/preload/instructions.cc
  bad_pointer_test.cc
  file_test.cc
  fork_test.cc
  signal_test.cc
  store_test.cc
  timed_test.cc
)
target_link_libraries(process_tests PRIVATE verbs_fixture ${MLX4_LIBRARY})

add_executable(sanitized_tests $<TARGET_OBJECTS:test_runner> sanitized_test.cc)
target_compile_options(sanitized_tests PRIVATE -fsanitize=address)
target_link_options(sanitized_tests PRIVATE -fsanitize=address)
target_link_libraries(sanitized_tests PRIVATE verbs_fixture)

function(process_test name)
  add_test(NAME "process: ${name}"
           COMMAND ${PROJECT_SOURCE_DIR}/tests/exec/sandbox $<TARGET_FILE:hcasim>
                   $<TARGET_FILE:hcasim_preload> $<TARGET_FILE:process_tests>
                   $<TARGET_FILE:sanitized_tests> -- ${ARGN})
  set_tests_properties("process: ${name}" PROPERTIES LABELS process TIMEOUT 120)
endfunction()

set(cases process_tests --warn NoTests)

process_test("with traps" hcasim exec -- ${cases} "~[timed]")
process_test("with wrapped ops" env HCASIM_CAPTURE=wrap hcasim exec -- ${cases} "~[timed]~[traps]")
process_test("in simulated time" hcasim exec --timed -- ${cases} "*")
process_test("with AddressSanitizer" hcasim exec -- sanitized_tests --warn NoTests)

# A program with a sanitizer runs under neither.
if(NOT HCASIM_SANITIZE)
  process_test("under gdb" hcasim exec -- gdb -nx -batch -return-child-result -ex run
               --args ${cases} "[debugged]")
  process_test("under valgrind" hcasim exec -- valgrind -q --error-exitcode=9 ${cases} "[debugged]")
endif()
