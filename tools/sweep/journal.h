#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "tools/sweep/plan.h"
#include "tools/sweep/record_file.h"
#include "tools/sweep/records.h"

// A journal lies in --out, and holds a run's recipe and each point as it ends. --resume reads it,
// and a finished shard is nothing but a journal and its points' files. docs/sweeps.md has the
// format. Everything here throws std::system_error, or UsageError for a newer format.
namespace hcasim::tools {

// A whole run has no shard.
std::string journal_name(std::optional<Shard> shard);
// The other way round. Nothing for any other name.
std::optional<Shard> shard_of_journal(const std::string& name);

// Removes the folder's journals, but for those of shards of `count`, and a whole run's if asked.
struct JournalsKept {
  bool whole_run = false;
  std::size_t shard_count = 0;
};
void remove_journals(const std::filesystem::path& folder, JournalsKept kept);

class Journal {
 public:
  using Key = std::pair<std::size_t, std::string>;  // a point and a variant
  using Records = std::map<Key, PointRecord>;

  Journal(const std::filesystem::path& file, RecordFile::Access access);

  const std::filesystem::path& file() const { return file_.path(); }

  // To be called in this order. A journal that is empty, or torn from the start, has no heading.
  std::optional<JournalHeading> read_heading();
  Records read_records(const Plan& plan);

  // One of these comes before any record is added.
  void begin(const JournalHeading& heading);
  void carry_on() { file_.drop_unread(); }

  void add(const Plan& plan, PointRecord record);
  // Everything that was added, once the last has been.
  Records read_again(const Plan& plan);
  void sync() { file_.sync(); }

 private:
  RecordFile file_;
};

// Writes a finished run's journal in the points' order and with no folder's name, so that it has
// the same bytes however the run was made. With no room for that, it leaves what was there.
void settle_journal(const Plan& plan, Journal::Records records, const std::filesystem::path& out);

// Whether the captures and traces that a record lists still lie in `out`, and at their full size.
bool has_its_files(const Plan& plan, const PointRecord& record, const std::filesystem::path& out);

}  // namespace hcasim::tools
