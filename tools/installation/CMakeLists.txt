target_sources(hcasim_tools PRIVATE
  layout.cc
  shipped.cc
)

set_source_files_properties(layout.cc TARGET_DIRECTORY hcasim_tools PROPERTIES COMPILE_DEFINITIONS
  "HCASIM_BIN_TO_HELPERS=\"${HCASIM_BIN_TO_HELPERS}\";HCASIM_BIN_TO_DATA=\"${HCASIM_BIN_TO_DATA}\"")
