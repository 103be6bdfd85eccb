#pragma once

#include <filesystem>
#include <string>

// All throw ExecError.
namespace hcasim::tools {

// As a shell does.
std::filesystem::path search_path(const std::string& name);

// Searches PATH, and refuses a program that would not load the preload library.
std::filesystem::path find_hostable_program(const std::string& name);

std::filesystem::path find_preload_library();

}  // namespace hcasim::tools
