target_sources(hcasim_tools PRIVATE
  children.cc
  exec.cc
  findings.cc
  front.cc
  launcher.cc
  program_file.cc
  program_report.cc
  run_folder.cc
  session.cc
)
