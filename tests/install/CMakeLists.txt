# These install what has been built, and use it as a user would. None builds the project again.

# install_test(NAME SCRIPT [LABEL...])
function(install_test name script)
  add_test(NAME "install: ${name}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set(environment SOURCE_TREE=${PROJECT_SOURCE_DIR} BUILD_TREE=${PROJECT_BINARY_DIR}
                  VERSION=${PROJECT_VERSION} CXX=${CMAKE_CXX_COMPILER})
  set_tests_properties("install: ${name}" PROPERTIES
                       ENVIRONMENT "${environment}" LABELS "install;${ARGN}")
endfunction()

install_test("shipped scenarios are found by name" check_names)
install_test("find_package checks versions, and brings what it needs" check_find slow)
install_test("the manual page has all of --help" check_manual)
install_test("an awkward prefix works, moved and through links" check_prefix slow)
install_test("the .deb works, and depends on what it needs" check_deb slow)
install_test("the examples build against the package, and verify their data" check_package slow)
