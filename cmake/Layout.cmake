# Where an installation has hcasim's own files. The program knows only the way to them from its own
# folder (tools/installation/layout.h), so the prefix may be chosen late, and may move.

include(GNUInstallDirs)

set(HCASIM_HELPER_DIR ${CMAKE_INSTALL_LIBEXECDIR}/hcasim)
set(HCASIM_DATA_DIR ${CMAKE_INSTALL_DATADIR}/hcasim)
set(HCASIM_MANUAL ${PROJECT_BINARY_DIR}/hcasim.1)

file(RELATIVE_PATH HCASIM_BIN_TO_HELPERS
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/hcasim)
file(RELATIVE_PATH HCASIM_BIN_TO_DATA
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/hcasim)

# hcasim_data(FOLDER [OPTION...]) lets the program find a folder of the sources as data_file(NAME),
# where NAME is the folder's own. The options are those of install(DIRECTORY). The build tree gets a
# relative link, so an edit needs no build, and a clone may move.
function(hcasim_data folder)
  install(DIRECTORY ${folder} DESTINATION ${HCASIM_DATA_DIR} ${ARGN})

  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/hcasim-data)
  file(REAL_PATH ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/hcasim-data links)
  file(REAL_PATH ${folder} source)
  file(RELATIVE_PATH target ${links} ${source})
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${target} ${links}/${name} SYMBOLIC)
endfunction()

# hcasim_write_manual(PROGRAM) writes the manual page from --help, whenever the program is linked.
function(hcasim_write_manual program)
  set(script ${PROJECT_SOURCE_DIR}/cmake/manual/write)
  set_property(TARGET ${program} APPEND PROPERTY LINK_DEPENDS
               ${script} ${PROJECT_SOURCE_DIR}/cmake/manual/hcasim.1.in)
  add_custom_command(TARGET ${program} POST_BUILD BYPRODUCTS ${HCASIM_MANUAL} VERBATIM
                     COMMAND ${script} $<TARGET_FILE:${program}> ${HCASIM_MANUAL})
endfunction()
