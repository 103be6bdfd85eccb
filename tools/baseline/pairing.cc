#include "tools/baseline/pairing.h"

#include <algorithm>
#include <optional>
#include <set>

#include "tools/report/valid_text.h"

namespace hcasim::tools::baseline {
namespace {

namespace fs = std::filesystem;

// Of the keys of a map, which are absolute paths.
template <typename ByPath>
fs::path common_folder(const ByPath& files) {
  fs::path folder = files.begin()->first.parent_path();
  for (const auto& file : files) {
    while (*file.first.lexically_relative(folder).begin() == "..") folder = folder.parent_path();
  }
  return folder;
}

std::string key_of(const fs::path& file, const fs::path& root) {
  return valid_text(file.lexically_relative(root).string());
}

// The folder from which most stored keys lead to a scenario of the run with the same name.
std::optional<fs::path> find_root(const Run& run, const Records& stored) {
  std::map<fs::path, std::size_t> votes;
  for (const auto& [file, entrant] : run) {
    for (fs::path root = file; root.has_relative_path();) {
      root = root.parent_path();
      const auto found = stored.find(key_of(file, root));
      if (found != stored.end() && found->second.name == entrant.record.name) ++votes[root];
    }
  }
  if (votes.empty()) return std::nullopt;
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

bool is_absent(const fs::path& file) {
  std::error_code unknown;
  return fs::status(file, unknown).type() == fs::file_type::not_found;
}

std::size_t files_found(const Records& stored, const fs::path& root) {
  return std::ranges::count_if(stored,
                               [&](const auto& each) { return !is_absent(root / each.first); });
}

// For a run of new scenarios alone: the nearest folder above them that has most stored files.
fs::path guess_root(const Run& run, const Records& stored) {
  fs::path best = common_folder(run);
  for (fs::path root = best; root.has_relative_path();) {
    root = root.parent_path();
    if (files_found(stored, root) > files_found(stored, best)) best = root;
  }
  return best;
}

fs::path root_of(const Run& run, const Records& stored) {
  const std::optional<fs::path> known = find_root(run, stored);
  return known ? *known : guess_root(run, stored);
}

}  // namespace

std::map<fs::path, std::string> pair_up(const Run& run, const Records& stored) {
  const fs::path root = root_of(run, stored);
  std::map<fs::path, std::string> pairs;
  std::set<std::string> taken;
  const auto try_pair = [&](const Run::value_type& ours, const Records::value_type& theirs) {
    if (ours.second.record.name != theirs.second.name || pairs.contains(ours.first)) return;
    if (taken.insert(theirs.first).second) pairs[ours.first] = theirs.first;
  };
  for (const auto& ours : run) {
    const auto same_file = stored.find(key_of(ours.first, root));
    if (same_file != stored.end()) try_pair(ours, *same_file);
  }
  for (const auto& ours : run) {
    for (const auto& theirs : stored) try_pair(ours, theirs);
  }
  return pairs;
}

std::set<std::string> left_out(const Run& run, const Records& stored) {
  const fs::path root = root_of(run, stored);
  std::set<std::string> keys;
  for (const auto& [key, record] : stored) {
    const fs::path file = (root / key).lexically_normal();
    if (!run.contains(file) && !is_absent(file)) keys.insert(key);
  }
  return keys;
}

Records updated(const Records& stored, const Run& run) {
  const fs::path root = root_of(run, stored);
  const std::map<fs::path, std::string> pairs = pair_up(run, stored);

  std::map<fs::path, Record> records;
  for (const auto& [file, entrant] : run) {
    Points& points = (records[file] = entrant.record).points;
    const auto pair = pairs.find(file);
    if (pair == pairs.end()) continue;
    const Points& earlier = stored.at(pair->second).points;
    if (entrant.is_pinned) points.insert(earlier.begin(), earlier.end());
  }
  for (const std::string& key : left_out(run, stored)) {
    records.emplace((root / key).lexically_normal(), stored.at(key));
  }

  const fs::path new_root = common_folder(records);
  Records result;
  for (auto& [file, record] : records) result.emplace(key_of(file, new_root), std::move(record));
  return result;
}

}  // namespace hcasim::tools::baseline
