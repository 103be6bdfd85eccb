#pragma once

#include <filesystem>
#include <string>

// Both throw ExecError.
namespace hcasim::tools {

// Searches PATH as a shell does, and refuses a program that would not load the preload library.
std::filesystem::path find_hostable_program(const std::string& name);

std::filesystem::path find_preload_library();

}  // namespace hcasim::tools
