#include "tools/command/out_folder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "tools/command/status.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view point_prefix = "point-";
constexpr std::string_view capture_name = "wire.pcap";

bool is_point_folder(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  return name.starts_with(point_prefix) && name.size() > point_prefix.size() &&
         name.find_first_not_of("0123456789", point_prefix.size()) == std::string::npos &&
         is_directory(entry.symlink_status());
}

// Whatever else a user keeps there stays, and so does its folder.
void remove_captures(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
    const fs::path capture = entry.path() / capture_name;
    if (!is_point_folder(entry) || !is_regular_file(symlink_status(capture))) continue;
    fs::remove(capture);
    if (fs::is_empty(entry.path())) fs::remove(entry.path());
  }
}

}  // namespace

void prepare_out_folder(const fs::path& folder) {
  if (folder.empty()) throw UsageError{"--out needs a folder's name"};
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw std::system_error{error, "cannot write to " + folder.string()};
  remove_captures(folder);
}

fs::path capture_file(const fs::path& folder, std::size_t point) {
  const fs::path own = folder / fmt::format("{}{}", point_prefix, point);
  fs::create_directories(own);
  return own / capture_name;
}

}  // namespace hcasim::tools
