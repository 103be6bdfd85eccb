target_sources(hcasim_tools PRIVATE
  baseline.cc
  baseline_file.cc
  comments.cc
  comparison.cc
  comparison_text.cc
  guard.cc
  pairing.cc
  read_baseline.cc
  tolerance.cc
  write_baseline.cc
)
