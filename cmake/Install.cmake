# The command, its helpers, its data and the documentation. Export.cmake adds the libraries.

# Building the command builds all that is installed, so a tree that tools/run made can be installed.
add_dependencies(hcasim hcasim_embed hcasim_key_costs)
install(TARGETS hcasim hcasim_key_costs)

# What helper_file() finds.
install(TARGETS hcasim_cases DESTINATION ${HCASIM_HELPER_DIR})
get_target_property(preload_type hcasim_preload TYPE)
if(preload_type STREQUAL MODULE_LIBRARY)
  install(TARGETS hcasim_preload DESTINATION ${HCASIM_HELPER_DIR})
endif()

# Users build their providers with it.
install(FILES driver_shim/hosting/barrier_hooks.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hcasim)

# What data_file() finds.
hcasim_data(${PROJECT_SOURCE_DIR}/scenarios
            FILES_MATCHING PATTERN *.yaml PATTERN *.schema.json PATTERN engine EXCLUDE
            PATTERN embed EXCLUDE)
hcasim_data(${PROJECT_SOURCE_DIR}/tools/vm/guest USE_SOURCE_PERMISSIONS)

install(FILES ${HCASIM_MANUAL} cmake/manual/hcasim-key-costs.1
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# The pages keep the places that they have in the sources, as do the files that they link to.
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN build EXCLUDE
        REGEX /docs/examples/vm/ PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
                                             GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(FILES tools/key_costs/key_costs.cc DESTINATION ${CMAKE_INSTALL_DOCDIR}/tools/key_costs)
install(FILES tools/accuracy/ceilings.yaml tools/accuracy/measurements.yaml
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/tools/accuracy)
file(RELATIVE_PATH docs_to_scenarios
     ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/hcasim/scenarios)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
file(CREATE_LINK ${docs_to_scenarios} ${PROJECT_BINARY_DIR}/package/scenarios SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/package/scenarios TYPE DOC)

# The notices of what is compiled into the program, from the Debian packages that it came from.
install(FILES cmake/package/copyright TYPE DOC)
foreach(package IN ITEMS libjs-chart.js libcli11-dev nlohmann-json3-dev libfmt-dev)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.copyright OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices)
endforeach()
