target_sources(hcasim_tools PRIVATE
  client.cc
  cluster.cc
  failure_report.cc
  options.cc
  replies.cc
  run_on_slurm.cc
  script.cc
  supervisor.cc
  waiter.cc
  watch.cc
  work_folder.cc
)
