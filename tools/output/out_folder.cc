#include "tools/output/out_folder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <iomanip>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <system_error>

#include "tools/base/atomic_file.h"
#include "tools/base/status.h"
#include "tools/output/format_line.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view point_prefix = "point-";
constexpr std::array<std::string_view, 4> report_names{"results.json", "results.csv", "junit.xml",
                                                       "report.html"};

// A run of several scenarios lists their folders, so that the next knows what to clear. Searching
// for reports instead could remove those of other runs that a user keeps beneath --out.
constexpr std::string_view folder_list_name = "folders.hcasim";
constexpr FileFormat folder_list_format{"folders", 1};

std::vector<fs::path> read_folder_list(const fs::path& file) {
  std::ifstream list{file, std::ios::binary};
  std::string line;
  if (!std::getline(list, line) || !folder_list_format.accepts(line, file)) return {};
  std::vector<fs::path> folders;
  for (fs::path folder; list >> folder;) {
    if (stays_inside(folder)) folders.push_back(folder);
  }
  return folders;
}

void write_folder_list(const fs::path& file, const std::vector<fs::path>& folders) {
  std::ostringstream list;
  list << folder_list_format.line();
  for (const fs::path& folder : folders) list << folder << '\n';
  write_atomically(file, list.view());
}

std::optional<std::size_t> point_of_folder(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  std::error_code gone;
  if (!name.starts_with(point_prefix) || entry.is_symlink(gone)) return std::nullopt;
  std::size_t point = 0;
  std::from_chars(name.data() + point_prefix.size(), name.data() + name.size(), point);
  return name == point_folder("", point) ? std::optional{point} : std::nullopt;
}

void remove_stale_file(const fs::path& file) {
  remove_drafts(file);
  if (unlink(file.c_str()) == 0 || errno == ENOENT || errno == ENOTDIR) return;
  const int error = errno;
  throw std::system_error{error, std::generic_category(), "cannot replace " + file.string()};
}

void remove_stale_point(const fs::path& folder) {
  for (const std::string_view name :
       {capture_name, vcd_name, timeline_name, requests_name, console_name}) {
    remove_stale_file(folder / name);
  }
  rmdir(folder.c_str());
}

void clear_folder(const fs::path& folder, const std::function<bool(std::size_t)>& keeps = {}) {
  for (const std::string_view name : report_names) remove_stale_file(folder / name);
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, gone}) {
    const std::optional<std::size_t> point = point_of_folder(entry);
    if (point && !(keeps && keeps(*point))) remove_stale_point(entry.path());
  }
}

void clear_former_folders(const fs::path& out, const std::vector<fs::path>& folders) {
  const std::set<fs::path> current{folders.begin(), folders.end()};
  if (!current.contains("")) clear_folder(out);
  for (fs::path former : read_folder_list(out / folder_list_name)) {
    if (current.contains(former)) continue;
    clear_folder(out / former);
    while (!former.empty() && rmdir((out / former).c_str()) == 0) former = former.parent_path();
  }
}

}  // namespace

fs::path point_folder(const fs::path& folder, std::size_t point) {
  return folder / fmt::format("{}{}", point_prefix, point);
}

// A name that already ends in underscores gets one more too, so that no two become the same.
fs::path avoid_reserved_names(const fs::path& folder) {
  fs::path safe;
  for (const fs::path& part : folder) {
    const std::string name = part.string().substr(0, part.string().find_last_not_of('_') + 1);
    const bool reserved = std::ranges::count(report_names, name) > 0 || name.ends_with(".hcasim");
    safe /= reserved ? fs::path{part.string() + '_'} : part;
  }
  return safe;
}

bool is_report_in(const fs::path& folder, const fs::path& file) {
  std::error_code unreachable;
  const fs::path real = fs::weakly_canonical(fs::absolute(file, unreachable), unreachable);
  return std::ranges::count(report_names, real.filename().string()) > 0 &&
         real == fs::weakly_canonical(fs::absolute(folder / real.filename()), unreachable);
}

bool stays_inside(const fs::path& path) {
  return path.is_relative() && std::find(path.begin(), path.end(), "..") == path.end();
}

void make_out_folder(const fs::path& folder) {
  if (folder.empty()) throw UsageError{"--out needs a folder's name"};
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw std::system_error{error, "cannot write to " + folder.string()};
}

void clear_out_folder(const fs::path& out, const std::vector<fs::path>& folders,
                      const KeepsPoint& keeps) {
  make_out_folder(out);
  clear_former_folders(out, folders);
  for (std::size_t scenario = 0; scenario < folders.size(); ++scenario) {
    make_out_folder(out / folders[scenario]);
    clear_folder(out / folders[scenario],
                 [&](std::size_t point) { return keeps && keeps(scenario, point); });
  }
  if (folders.size() > 1) {
    write_folder_list(out / folder_list_name, folders);
  } else {
    remove_stale_file(out / folder_list_name);
  }
}

void prepare_out_folder(const fs::path& folder) { clear_out_folder(folder, {""}, {}); }

void remove_point_files(const fs::path& folder, std::size_t point) {
  try {
    remove_stale_point(point_folder(folder, point));
  } catch (const std::system_error&) {  // The next run will try again, and say why it cannot.
  }
}

}  // namespace hcasim::tools
