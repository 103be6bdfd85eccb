target_sources(hcasim_tools PRIVATE
  atomic_file.cc
  figures.cc
  printable.cc
  results_json.cc
  sensitivity_json.cc
  sensitivity_text.cc
  sweep_labels.cc
  sweep_tables.cc
  table.cc
  terminal.cc
  wrap.cc
)
