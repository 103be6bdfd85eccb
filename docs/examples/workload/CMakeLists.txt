cmake_minimum_required(VERSION 3.25)
project(workload LANGUAGES CXX)

find_package(hcasim REQUIRED)

add_executable(workload workload.cc)
target_link_libraries(workload PRIVATE hcasim::hcasim)

enable_testing()
add_test(NAME built_in_code COMMAND workload)
add_test(NAME from_a_file COMMAND workload ${PROJECT_SOURCE_DIR}/lossy.yaml)
