target_sources(hcasim_tools PRIVATE
  interruption.cc
  point_limits.cc
  point_pool.cc
  point_process.cc
  progress.cc
  progress_display.cc
  result_codec.cc
  watchdog.cc
)
