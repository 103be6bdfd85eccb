# The .deb that cpack makes.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianFiles.cmake)

# The field is required. Whoever hands a package out can put their own name in it.
set(CPACK_PACKAGE_CONTACT "unspecified" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "cycle-accurate simulator of RDMA adapters")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
hcasim simulates Mellanox ConnectX-3 and InfiniHost cards on InfiniBand, and
Intel X722 on iWARP. It runs scenarios, hosts unmodified verbs programs with
no card and no kernel module, and tests libibverbs providers.

The package also has the libraries, headers and CMake files with which to put
a card into a SystemC platform, or to write a workload in C++.]])
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)

set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What no program links to: the providers that libibverbs loads under exec and validate, and what
# hcasimConfig.cmake looks for.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
       ibverbs-providers libboost-context-dev libboost-dev libfmt-dev libsystemc-dev libyaml-cpp-dev)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS ibverbs-utils)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS
       cmake g++ gtkwave perftest qemu-system-x86 rdmacm-utils slurm-client wireshark)

include(CPack)
