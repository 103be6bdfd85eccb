target_sources(hcasim_tools PRIVATE
  csv.cc
  figures.cc
  junit.cc
  results_json.cc
  rule_names.cc
  sensitivity.cc
  sensitivity_json.cc
  sensitivity_text.cc
  sheet.cc
  sweep_labels.cc
  sweep_tables.cc
  table.cc
  terminal.cc
  valid_text.cc
  wrap.cc
)
