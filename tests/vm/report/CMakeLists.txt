add_executable(vm_report_tests report_test.cc)
target_include_directories(vm_report_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(vm_report_tests PRIVATE hcasim_main test_runner nlohmann_json::nlohmann_json)
target_compile_definitions(vm_report_tests PRIVATE HCASIM_COMMAND="$<TARGET_FILE:hcasim>"
                                                   HCASIM_CASES="$<TARGET_FILE:hcasim_cases>")
add_dependencies(vm_report_tests hcasim hcasim_cases)

set(name "vm: a guest's findings, refused keys, counters and requests are reported")
add_test(NAME ${name} COMMAND vm_report_tests)
set_tests_properties(${name} PROPERTIES LABELS "vm;slow" TIMEOUT 1200)
