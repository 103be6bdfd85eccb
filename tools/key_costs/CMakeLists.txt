find_library(IBVERBS_LIBRARY ibverbs REQUIRED)

# Users copy this one file to their own machines, so it uses nothing of the project's, and keeps to
# a standard that older compilers have.
add_executable(hcasim_key_costs key_costs.cc)
set_target_properties(hcasim_key_costs PROPERTIES OUTPUT_NAME hcasim-key-costs CXX_STANDARD 17)
target_link_libraries(hcasim_key_costs PRIVATE ${IBVERBS_LIBRARY})
