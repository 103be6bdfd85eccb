target_sources(hcasim_scenarios PRIVATE
  arrows.cc
  signals.cc
  timeline.cc
  timeline_writer.cc
  trace_file.cc
  traces.cc
  vcd_writer.cc
  vocabulary.cc
)
