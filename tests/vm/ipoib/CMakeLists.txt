# Linux's clients of the subnet manager, in one guest, and then that guest's capture.

set(out ${CMAKE_CURRENT_BINARY_DIR}/out)
set(session "vm: IPoIB, the RDMA CM and infiniband-diags work with the subnet manager")
add_test(NAME ${session}
         COMMAND hcasim vm --strict --pcap --out ${out} -- ${CMAKE_CURRENT_SOURCE_DIR}/guest)
set_tests_properties(${session} PROPERTIES LABELS "vm;slow" TIMEOUT 900 FIXTURES_SETUP linux_ipoib)

set(capture "vm: IPoIB, the RDMA CM and the subnet manager cross the wire")
add_test(NAME ${capture} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_capture ${out}/point-0/wire.pcap)
set_tests_properties(${capture} PROPERTIES LABELS "vm;slow" TIMEOUT 300 FIXTURES_REQUIRED linux_ipoib)
