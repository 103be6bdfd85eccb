# Linux's iSER initiator and target. One guest runs them, and the other tests read what it left.

add_executable(iser_probes probes.cc)
target_include_directories(iser_probes PRIVATE ${PROJECT_SOURCE_DIR})

set(out ${CMAKE_CURRENT_BINARY_DIR}/out)
set(session "vm: Linux's iSER writes and reads back 16 MiB, with no kernel warning")
# Linux does not stamp a send ring whose slots are 1 KiB, as the target's are. See docs/checker.md.
add_test(NAME ${session}
         COMMAND hcasim vm --strict --allow sq-headroom-unstamped --timeout 15m --pcap
                 --out ${out} -- ${CMAKE_CURRENT_SOURCE_DIR}/guest $<TARGET_FILE:iser_probes>)
set_tests_properties(${session} PROPERTIES LABELS "vm;slow" TIMEOUT 1200 FIXTURES_SETUP linux_iser)

add_executable(vm_iser_tests capture_test.cc exchanges.cc requests_test.cc)
target_link_libraries(vm_iser_tests PRIVATE hcasim::scenarios hcasim_main test_runner)
target_compile_definitions(vm_iser_tests PRIVATE HCASIM_GUEST_OUT="${out}/point-0")

function(linux_iser_test name tag)
  add_test(NAME "vm: ${name}" COMMAND vm_iser_tests --warn NoTests [${tag}])
  set_tests_properties("vm: ${name}" PROPERTIES LABELS "vm;slow" TIMEOUT 600
                                                FIXTURES_REQUIRED linux_iser)
endfunction()

linux_iser_test("Linux's iSER crosses the wire, and invalidates remotely if it agreed to" capture)
linux_iser_test("the iser workload posts what Linux's iSER posts" requests)
