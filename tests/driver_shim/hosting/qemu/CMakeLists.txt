hcasim_tests(qemu driver_shim
  bridge_test.cc
  fake_qemu.cc
  guest_memory_test.cc
  guest_pacer_test.cc
)
