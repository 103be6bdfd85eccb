#include "tools/sweep/shard_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <system_error>

#include "tools/base/status.h"
#include "tools/output/out_folder.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_shards_named = 40;

template <typename Iterator>
std::set<fs::path> journals_among(Iterator entries) {
  std::set<fs::path> found;
  for (const fs::directory_entry& entry : entries) {
    if (shard_of_journal(entry.path().filename())) found.insert(entry.path());
  }
  return found;
}

// The journals that were found, and why some folders gave none. That matters only if a shard turns
// out to be missing: a pattern may well match the merge's own --out too.
struct Search {
  void look_in(const fs::path& folder) {
    if (!fs::is_directory(folder)) {
      remarks += fmt::format("\n  {} is not a folder", folder.string());
      return;
    }
    std::set<fs::path> found = journals_among(fs::directory_iterator{folder});
    if (found.empty()) found = journals_among(fs::recursive_directory_iterator{folder});
    if (found.empty()) remarks += fmt::format("\n  {} holds no shard", folder.string());
    journals.insert(journals.end(), found.begin(), found.end());
  }

  std::vector<fs::path> journals;
  std::string remarks;
};

// Which journal is which shard.
struct Census {
  void count(const fs::path& file, const JournalHeading& heading) {
    if (journals.empty()) first = heading;
    const std::string other = journals.empty() ? "" : journals.begin()->second.string();
    std::optional<std::string> difference = find_difference(first.recipe, heading.recipe);
    if (heading.shard.count != first.shard.count) difference = "the number of shards";
    if (difference) {
      throw UsageError{fmt::format("{} and {} are shards of different runs: they differ in {}",
                                   other, file.string(), *difference)};
    }
    const auto [known, is_new] = journals.emplace(heading.shard.number, file);
    if (!is_new) {
      repeats += fmt::format("\n  shard {} is given twice, as {} and {}", to_string(heading.shard),
                             known->second.string(), file.string());
    }
  }

  JournalHeading first;
  std::map<std::size_t, fs::path> journals;  // by the shard's number
  std::string repeats;
};

Census take_census(Search& search) {
  Census census;
  for (const fs::path& file : search.journals) {
    if (const auto heading = Journal{file, RecordFile::Access::read}.read_heading()) {
      census.count(file, *heading);
    } else {
      search.remarks += fmt::format("\n  {} is empty or damaged", file.string());
    }
  }
  return census;
}

std::vector<std::string> missing_shards(const Census& census) {
  const std::size_t count = census.first.shard.count;
  std::vector<std::string> missing;
  for (std::size_t number = 1; number <= count; ++number) {
    if (census.journals.contains(number)) continue;
    missing.push_back(to_string(Shard{number, count}));
    if (number == count) missing.back() += fmt::format(" (also called 0/{})", count);
  }
  return missing;
}

void check_census(const Census& census, const std::string& remarks) {
  if (census.journals.empty()) {
    throw UsageError{"there is nothing to merge; run --shard I/N --out DIR makes a shard" +
                     remarks};
  }
  std::vector<std::string> missing = missing_shards(census);
  if (const std::size_t count = missing.size(); count > most_shards_named) {
    missing.resize(most_shards_named);
    missing.push_back(fmt::format("and {} more", count - most_shards_named));
  }
  if (!missing.empty()) {
    throw UsageError{fmt::format("missing shard{} {}{}{}", missing.size() == 1 ? "" : "s",
                                 fmt::join(missing, ", "), census.repeats, remarks)};
  }
  if (!census.repeats.empty()) throw UsageError{"each shard must be given once" + census.repeats};
}

// Empty if nothing is.
std::string what_is_lacking(const Plan& plan, Shard shard, const StoredShard& stored) {
  const std::vector<std::size_t> points = shard.points(plan.points);
  std::size_t done = 0;
  for (const std::size_t point : points) {
    const auto found = stored.records.find({point, ""});
    if (found == stored.records.end()) continue;
    ++done;
    if (has_its_files(plan, found->second, stored.folder())) continue;
    const Job& job = plan.job_of(point);
    return fmt::format(
        "a file of {} is missing or cut off",
        point_folder(stored.folder() / job.folder, point - job.first_point).string());
  }
  if (done == points.size()) return "";
  return fmt::format("{} has {} of its {} points", stored.journal.string(), done, points.size());
}

}  // namespace

ShardSet read_shards(const std::vector<std::string>& folders) {
  Search search;
  for (const std::string& folder : folders) search.look_in(folder);
  const Census census = take_census(search);
  check_census(census, search.remarks);

  ShardSet set;
  std::string lacks;
  for (const auto& [number, file] : census.journals) {
    Journal journal{file, RecordFile::Access::read};
    const std::optional<JournalHeading> heading = journal.read_heading();
    if (!heading || find_difference(heading->recipe, census.first.recipe)) {
      throw UsageError{file.string() + " changed while it was being read"};
    }
    // Paths are shown as the first shard has them, in whatever order the folders were given.
    if (number == 1) set.plan = restore_plan(heading->recipe);
    set.shards.push_back({file, journal.read_records(set.plan)});
    const std::string lack = what_is_lacking(set.plan, heading->shard, set.shards.back());
    if (!lack.empty()) {
      lacks += fmt::format("\n  shard {} is incomplete: {}", to_string(heading->shard), lack);
    }
  }
  if (!lacks.empty())
    throw UsageError{"not every shard has finished; --resume completes one" + lacks};
  return set;
}

}  // namespace hcasim::tools
