target_sources(hcasim_tools PRIVATE
  children.cc
  exec.cc
  findings.cc
  front.cc
  launcher.cc
  program_file.cc
  run_folder.cc
  session.cc
)
