#include "tools/exec/program_file.h"

#include <elf.h>
#include <fmt/format.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>
#include <vector>

#include "tools/exec/status.h"
#include "tools/installation/layout.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;

constexpr const char* own_program = "/proc/self/exe";

std::vector<fs::path> candidates_for(const std::string& name) {
  if (name.find('/') != std::string::npos) return {name};
  const char* path = std::getenv("PATH");
  std::istringstream folders{std::string{path == nullptr ? "/bin:/usr/bin" : path} + ':'};
  std::vector<fs::path> candidates;
  for (std::string folder; !name.empty() && std::getline(folders, folder, ':');) {
    candidates.push_back(fs::path{folder.empty() ? "." : folder} / name);
  }
  return candidates;
}

template <typename Header>
std::optional<Header> read_header(const fs::path& file, std::uint64_t offset) {
  std::ifstream stream{file, std::ios::binary};
  std::array<char, sizeof(Header)> bytes{};
  stream.seekg(static_cast<std::streamoff>(offset));
  if (!stream.read(bytes.data(), bytes.size())) return std::nullopt;
  return std::bit_cast<Header>(bytes);
}

bool has_dynamic_loader(const fs::path& file, const Elf64_Ehdr& elf) {
  for (std::uint64_t index = 0; index < elf.e_phnum; ++index) {
    const auto segment = read_header<Elf64_Phdr>(file, elf.e_phoff + index * elf.e_phentsize);
    if (segment && segment->p_type == PT_INTERP) return true;
  }
  return false;
}

// Scripts, and files that cannot be read, get the benefit of the doubt.
std::optional<std::string> obstacle_to_preloading(const fs::path& file) {
  const auto elf = read_header<Elf64_Ehdr>(file, 0);
  const bool is_elf = elf && std::memcmp(elf->e_ident, ELFMAG, SELFMAG) == 0;
  if (elf && !is_elf) return std::nullopt;

  const fs::perms mode = fs::status(file).permissions();
  if ((mode & (fs::perms::set_uid | fs::perms::set_gid)) != fs::perms::none) {
    return "it is setuid or setgid, so the loader ignores LD_PRELOAD. Run a plain copy of it";
  }
  if (geteuid() != 0 && getxattr(file.c_str(), "security.capability", nullptr, 0) > 0) {
    return "it has file capabilities, so the loader ignores LD_PRELOAD. Run a plain copy of it";
  }
  if (!is_elf) return std::nullopt;
  const auto own = read_header<Elf64_Ehdr>(own_program, 0);
  if (elf->e_ident[EI_CLASS] != ELFCLASS64 || (own && own->e_machine != elf->e_machine)) {
    return "it is built for another architecture than hcasim's preload library";
  }
  if (has_dynamic_loader(file, *elf)) return std::nullopt;
  return "it is statically linked, so it cannot load hcasim's preload library. Link it "
         "dynamically or, if it only starts other programs, put 'env' before it";
}

}  // namespace

fs::path search_path(const std::string& name) {
  bool is_present = false;
  for (const fs::path& file : candidates_for(name)) {
    std::error_code unreadable;
    if (fs::is_regular_file(file, unreadable) && access(file.c_str(), X_OK) == 0) return file;
    is_present = is_present || fs::exists(file, unreadable);
  }
  if (is_present) {
    throw ExecError{fmt::format("cannot run {}: it is not an executable file", name),
                    ExecStatus::cannot_run};
  }
  throw ExecError{fmt::format("cannot run {}: program not found", name), ExecStatus::not_found};
}

fs::path find_hostable_program(const std::string& name) {
  fs::path file = search_path(name);
  if (const std::optional<std::string> obstacle = obstacle_to_preloading(file)) {
    throw ExecError{fmt::format("{} would not see the simulated cards: {}", name, *obstacle)};
  }
  return file;
}

fs::path find_preload_library() {
  fs::path library = helper_file("libhcasim_preload.so");
  if (access(library.c_str(), R_OK) == 0) return library;
  throw ExecError{fmt::format("cannot read {}: {}. It must be there, or beside hcasim",
                              library.string(), std::strerror(errno))};
}

}  // namespace hcasim::tools
