#include "tools/sweep/journal.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdio>

#include "tools/base/atomic_file.h"
#include "tools/base/status.h"
#include "tools/output/out_folder.h"
#include "tools/sweep/codec.h"
#include "tools/sweep/point_files.h"

namespace hcasim::tools {
namespace {

constexpr FileFormat journal_format{"journal", 1};

// Messages name a place in the scenario by its path, which the next run may spell otherwise.
constexpr std::string_view stored_source{"\0:", 2};

void replace_source(scenarios::PointResult& result, std::string_view from, std::string_view to) {
  for (std::string& failure : result.failures) boost::replace_all(failure, from, to);
  for (std::string& note : result.notes) boost::replace_all(note, from, to);
}

std::string source_of(const Plan& plan, std::size_t point) {
  return plan.job_of(point).outcome.study.source() + ':';
}

bool is_sound(const JournalHeading& heading) {
  const Shard& shard = heading.shard;
  return shard.number >= 1 && shard.number <= shard.count && shard.count <= Shard::most &&
         !heading.recipe.scenarios.empty() &&
         std::ranges::all_of(heading.recipe.scenarios, stays_inside, &Recipe::File::folder);
}

Recipe without_folders(Recipe recipe) {
  for (auto* files : {&recipe.scenarios, &recipe.presets}) {
    for (Recipe::File& file : *files) file.path = std::filesystem::path{file.path}.filename();
  }
  return recipe;
}

// A record whose checksum holds, and that still makes no sense, was not torn but made so.
template <typename Decoder>
auto decode_from(const std::filesystem::path& file, Decoder decode, std::string_view bytes) {
  try {
    return decode(bytes);
  } catch (const std::exception& error) {
    throw UsageError{fmt::format("{} is damaged: {}", file.string(), error.what())};
  }
}

}  // namespace

std::string journal_name(std::optional<Shard> shard) {
  if (!shard) return "journal.hcasim";
  return fmt::format("shard-{}-of-{}.hcasim", shard->number, shard->count);
}

std::optional<Shard> shard_of_journal(const std::string& name) {
  Shard shard;
  const bool matches =
      std::sscanf(name.c_str(), "shard-%6zu-of-%6zu", &shard.number, &shard.count) == 2 &&
      name == journal_name(shard);
  return matches ? std::optional{shard} : std::nullopt;
}

void remove_journals(const std::filesystem::path& folder, JournalsKept kept) {
  if (!kept.whole_run) std::filesystem::remove(folder / journal_name(std::nullopt));
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    const std::optional<Shard> shard = shard_of_journal(entry.path().filename());
    if (shard && shard->count != kept.shard_count) std::filesystem::remove(entry.path());
  }
}

Journal::Journal(const std::filesystem::path& file, RecordFile::Access access)
    : file_{file, journal_format, access} {}

std::optional<JournalHeading> Journal::read_heading() {
  const std::optional<std::string> bytes = file_.read();
  if (!bytes) return std::nullopt;
  JournalHeading heading = decode_from(file(), decode_heading, *bytes);
  if (!is_sound(heading)) throw UsageError{file().string() + " is damaged: its heading is bad"};
  return heading;
}

Journal::Records Journal::read_records(const Plan& plan) {
  Records records;
  while (const std::optional<std::string> bytes = file_.read()) {
    PointRecord record = decode_from(file(), decode_record, *bytes);
    if (record.point >= plan.points) {
      throw UsageError{
          fmt::format("{} is damaged: the run has no point {}", file().string(), record.point)};
    }
    replace_source(record.result, stored_source, source_of(plan, record.point));
    const Key key{record.point, record.variant};
    records.insert_or_assign(key, std::move(record));
  }
  return records;
}

void Journal::begin(const JournalHeading& heading) {
  file_.drop_all();
  file_.append(encode(heading));
}

void Journal::add(const Plan& plan, PointRecord record) {
  replace_source(record.result, source_of(plan, record.point), stored_source);
  file_.append(encode(record));
}

Journal::Records Journal::read_again(const Plan& plan) {
  file_.rewind();
  read_heading();
  return read_records(plan);
}

void settle_journal(const Plan& plan, Journal::Records records, const std::filesystem::path& out) {
  const std::filesystem::path file = out / journal_name(std::nullopt);
  remove_drafts(file);
  try {
    Draft draft{file};
    Journal journal{draft.path(), RecordFile::Access::write};
    journal.begin({without_folders(plan.recipe), Shard{}});
    for (auto& entry : records) journal.add(plan, std::move(entry.second));
    draft.commit();
  } catch (const std::system_error&) {  // The reports are whole, so the run has not failed.
  }
}

bool has_its_files(const Plan& plan, const PointRecord& record, const std::filesystem::path& out) {
  const Job& job = plan.job_of(record.point);
  return record.files.empty() ||
         record.files ==
             measure_point_files(plan.recipe, out / job.folder, record.point - job.first_point);
}

}  // namespace hcasim::tools
