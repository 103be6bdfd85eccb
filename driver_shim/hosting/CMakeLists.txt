target_sources(hcasim_driver_shim PRIVATE devices.cc)

add_subdirectory(qemu)
add_subdirectory(server)
add_subdirectory(sysfs)
add_subdirectory(tap)
add_subdirectory(ucma)
add_subdirectory(uverbs)
add_subdirectory(preload)
