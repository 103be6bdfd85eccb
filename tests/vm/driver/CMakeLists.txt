# Linux's own mlx4_core and mlx4_ib on the cards. The scripts run in the guest.

function(vm_driver_test name script)
  add_test(NAME "vm: ${name}" COMMAND hcasim vm --strict --no-drivers --timeout 20m --
                                      ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties("vm: ${name}" PROPERTIES LABELS "vm;slow" TIMEOUT 1500)
endfunction()

vm_driver_test("the stock drivers load, carry ibv_rc_pingpong, unload and load again" check_loading)
vm_driver_test("the verbs cases pass on the stock drivers" check_cases $<TARGET_FILE:exec_tests>)
