cmake_minimum_required(VERSION 3.25)
project(platform LANGUAGES CXX)

find_package(hcasim REQUIRED)

add_executable(platform platform.cc)
target_link_libraries(platform PRIVATE hcasim::hcasim)

enable_testing()
add_test(NAME platform COMMAND platform)
