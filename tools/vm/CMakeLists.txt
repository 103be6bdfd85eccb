target_sources(hcasim_tools PRIVATE
  channel.cc
  child_watch.cc
  console.cc
  console_report.cc
  guest_run.cc
  preparation.cc
  qemu.cc
  report.cc
  tsc_rate.cc
  vm.cc
)
