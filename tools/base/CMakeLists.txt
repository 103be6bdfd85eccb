target_sources(hcasim_tools PRIVATE
  atomic_file.cc
  printable.cc
  shell_word.cc
)
