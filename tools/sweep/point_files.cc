#include "tools/sweep/point_files.h"

#include <cerrno>
#include <fstream>
#include <list>
#include <system_error>
#include <vector>

#include "sim/bytes.h"
#include "tools/base/atomic_file.h"
#include "tools/output/out_folder.h"
#include "tools/pool/interruption.h"
#include "tools/pool/point_pool.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;
using scenarios::RunOptions;

struct FileKind {
  std::string_view name;
  std::optional<fs::path> RunOptions::*option;
};

std::vector<FileKind> kinds_wanted(const Recipe& recipe) {
  std::vector<FileKind> kinds;
  if (recipe.pcap) kinds.push_back({capture_name, &RunOptions::pcap});
  if (recipe.vcd) kinds.push_back({vcd_name, &RunOptions::vcd});
  if (recipe.timeline) kinds.push_back({timeline_name, &RunOptions::timeline});
  return kinds;
}

void copy_atomically(const fs::path& from, const fs::path& to) {
  std::ifstream source{from, std::ios::binary};
  Draft draft{to, Draft::Folder::made_if_needed};
  std::string block(MiB, '\0');
  while (source) {
    throw_if_interrupted();
    source.read(block.data(), std::ssize(block));
    draft.write(std::string_view{block}.substr(0, source.gcount()));
  }
  if (!source.eof()) {
    throw std::system_error{errno, std::generic_category(), "cannot read " + from.string()};
  }
  draft.commit();
}

}  // namespace

scenarios::PointResult run_with_files(const scenarios::Scenario& scenario, RunOptions options,
                                      const Recipe& recipe, const fs::path& folder,
                                      std::size_t point) {
  std::list<Draft> drafts;
  try {
    for (const FileKind& kind : kinds_wanted(recipe)) {
      drafts.emplace_back(point_folder(folder, point) / kind.name, Draft::Folder::made_if_needed);
      options.*kind.option = drafts.back().path();
    }
    scenarios::PointResult result = scenarios::run_point(scenario, options);
    for (Draft& draft : drafts) draft.commit();
    return result;
  } catch (const std::system_error& error) {
    std::string message = error.what();
    for (const Draft& draft : drafts) message = draft.with_real_name(message);
    if (!message.starts_with("cannot write")) throw;
    throw FatalPointError{message};
  }
}

FileSizes measure_point_files(const Recipe& recipe, const fs::path& folder, std::size_t point) {
  FileSizes sizes;
  for (const FileKind& kind : kinds_wanted(recipe)) {
    std::error_code absent;
    const std::uintmax_t size = fs::file_size(point_folder(folder, point) / kind.name, absent);
    if (!absent) sizes.emplace(kind.name, size);
  }
  return sizes;
}

void copy_point_files(const FileSizes& files, const fs::path& from_folder,
                      const fs::path& to_folder, std::size_t point) {
  for (const auto& file : files) {
    copy_atomically(point_folder(from_folder, point) / file.first,
                    point_folder(to_folder, point) / file.first);
  }
}

}  // namespace hcasim::tools
