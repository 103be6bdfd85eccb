target_sources(hcasim_tools PRIVATE
  atomic_file.cc
  csv.cc
  figures.cc
  printable.cc
  junit.cc
  results_json.cc
  sensitivity_json.cc
  sensitivity_text.cc
  sheet.cc
  sweep_labels.cc
  sweep_tables.cc
  table.cc
  terminal.cc
  valid_text.cc
  wrap.cc
  write_reports.cc
)
