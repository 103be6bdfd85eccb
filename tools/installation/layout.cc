#include "tools/installation/layout.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path find_own_file(const fs::path& in_build_tree, const fs::path& installed) {
  const fs::path folder = program_folder();
  std::error_code absent;
  return (folder / (fs::exists(folder / in_build_tree, absent) ? in_build_tree : installed))
      .lexically_normal();
}

}  // namespace

fs::path helper_file(std::string_view name) {
  return find_own_file(name, fs::path{HCASIM_BIN_TO_HELPERS} / name);
}

fs::path data_file(std::string_view name) {
  const fs::path file =
      find_own_file(fs::path{"hcasim-data"} / name, fs::path{HCASIM_BIN_TO_DATA} / name);
  // A build tree has only links to the sources, whose own paths mean more to a user.
  std::error_code absent;
  const fs::path resolved = fs::canonical(file, absent);
  return absent ? file : resolved;
}

}  // namespace hcasim::tools
