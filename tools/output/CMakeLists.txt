target_sources(hcasim_tools PRIVATE
  format_line.cc
  out_folder.cc
  write_reports.cc
)
