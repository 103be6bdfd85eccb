# hcasim vm itself. What the guest's drivers make of the cards is tested one folder up.

hcasim_tests(console tools console_test.cc)

function(vm_command_test name script)
  add_test(NAME "vm: ${name}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:hcasim>)
  set_tests_properties("vm: ${name}" PROPERTIES LABELS "vm;slow" TIMEOUT 900)
endfunction()

vm_command_test("a command has its arguments, folder, streams and status" check_command)
vm_command_test("one's own kernel and modules are used, and a warning fails --strict" check_own_kernel)
vm_command_test("a guest that hangs or panics is ended, and its console shown" check_failures)
vm_command_test("nothing is left after Ctrl-C or a kill" check_cleanup)
vm_command_test("what is missing or wrong is named" check_refusals)
vm_command_test("the cache is filled once, whole, and then needs no apt" check_cache)
