target_sources(hcasim_tools PRIVATE
  build_id.cc
  codec.cc
  journal.cc
  merge.cc
  plan.cc
  point_files.cc
  recipe.cc
  record_file.cc
  reporter.cc
  runner.cc
  scenario_files.cc
  shard.cc
  shard_report.cc
  shard_set.cc
  shard_state.cc
  store.cc
)
