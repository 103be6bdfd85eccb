# The CMake package: find_package(hcasim) gives hcasim::hcasim.

include(CMakePackageConfigHelpers)

set(library_dir ${CMAKE_INSTALL_LIBDIR}/hcasim)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hcasim)

install(TARGETS hcasim_embed EXPORT hcasim ARCHIVE DESTINATION ${library_dir}
        FILE_SET HEADERS DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
        FILE_SET included DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hcasim)

# The layers beneath it, which users link only through it.
foreach(layer IN ITEMS sim fabric models driver_shim scenarios)
  set_target_properties(hcasim_${layer} PROPERTIES EXPORT_NAME ${layer})
  install(TARGETS hcasim_${layer} EXPORT hcasim ARCHIVE DESTINATION ${library_dir})
endforeach()
# Repeated here for a platform that brings a SystemC::systemc of its own.
get_target_property(systemc_definitions SystemC::systemc INTERFACE_COMPILE_DEFINITIONS)
if(systemc_definitions)
  target_compile_definitions(hcasim_embed INTERFACE "$<INSTALL_INTERFACE:${systemc_definitions}>")
endif()
if(HCASIM_SANITIZE)
  target_link_options(hcasim_sim INTERFACE $<INSTALL_INTERFACE:-fsanitize=address,undefined>)
endif()

install(EXPORT hcasim NAMESPACE hcasim:: FILE hcasimTargets.cmake DESTINATION ${package_dir})

configure_file(cmake/package/hcasimConfig.cmake.in package/hcasimConfig.cmake @ONLY)
write_basic_package_version_file(package/hcasimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/hcasimConfig.cmake
              ${PROJECT_BINARY_DIR}/package/hcasimConfigVersion.cmake
              cmake/package/SystemC.cmake
        DESTINATION ${package_dir})
