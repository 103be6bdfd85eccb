#include "tools/exec/run_folder.h"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <string>

#include "tools/exec/status.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;

// A socket's whole path must fit in 107 bytes.
constexpr std::size_t longest_parent = 80;

bool suits_the_loader(const fs::path& path) {
  return path.string().find_first_of(" :$") == std::string::npos;
}

fs::path temporary_parent() {
  const char* wanted = std::getenv("TMPDIR");
  if (wanted == nullptr || *wanted == 0) return "/tmp";
  const fs::path parent = fs::absolute(wanted);
  return parent.string().size() <= longest_parent && suits_the_loader(parent) ? parent : "/tmp";
}

}  // namespace

RunFolder::RunFolder() {
  const fs::path parent = temporary_parent();
  std::string name = parent / "hcasim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw ExecError{fmt::format("cannot make a folder in {}: {}. Set TMPDIR to another place",
                                parent.string(), std::strerror(errno))};
  }
  path_ = name;
}

fs::path RunFolder::loadable(const fs::path& library) const {
  if (suits_the_loader(library)) return library;
  fs::path link = path_ / library.filename();
  fs::create_symlink(library, link);
  return link;
}

void RunFolder::remove() const {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace hcasim::tools
