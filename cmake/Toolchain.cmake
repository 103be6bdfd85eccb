# Language, warnings and sanitizers, for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# No path of the build machine reaches a program, which also lets ccache serve another clone.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

# Where the processor can fuse a multiply and an add, only optimised builds would. That changes the
# last bit of a result, and baselines are exact.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR CMAKE_CXX_FLAGS MATCHES "-march|-mfma")
  add_compile_options(-ffp-contract=off)
endif()

# Designated initialisers leave fields at their defaults on purpose, hence the exception.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wnon-virtual-dtor
                    -Wold-style-cast -Wno-sign-conversion -Wno-missing-field-initializers)
if(HCASIM_WERROR)
  add_compile_options(-Werror)
endif()

if(HCASIM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # The checks hide constants from GCC, which then warns of conversions that cannot lose anything.
  add_compile_options(-Wno-conversion)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# hcasim_layer(NAME SOURCES...) makes the library hcasim_NAME, also known as hcasim::NAME.
function(hcasim_layer name)
  add_library(hcasim_${name} STATIC ${ARGN})
  add_library(hcasim::${name} ALIAS hcasim_${name})
  target_include_directories(hcasim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()
