#pragma once

#include <filesystem>
#include <string_view>

namespace hcasim::tools {

// Afterwards the file has either all of `contents` or what it had before. Throws
// std::system_error.
void write_atomically(const std::filesystem::path& file, std::string_view contents);

// Carries on after a short write. On failure, errno says why.
[[nodiscard]] bool write_all(int descriptor, std::string_view bytes);

}  // namespace hcasim::tools
