#include "tools/sweep/store.h"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "tools/base/printable.h"
#include "tools/output/out_folder.h"
#include "tools/sweep/point_files.h"

namespace hcasim::tools {

PointStore::PointStore(const Plan& plan, std::optional<std::filesystem::path> out,
                       std::optional<Shard> shard, Start start)
    : plan_{plan}, out_{std::move(out)}, shard_{shard} {
  if (!out_) return;
  make_out_folder(*out_);
  journal_.emplace(*out_ / journal_name(shard_), RecordFile::Access::write);
  std::error_code unknown;
  has_records_ = file_size(journal_->file(), unknown) > 0;  // until it has been read or dropped
  try {
    open(start);
  } catch (...) {
    abandon();
    throw;
  }
}

PointStore::~PointStore() {
  if (journal_) abandon();
}

// The old files go before the new heading comes, so that they can never pass for its own.
void PointStore::open(Start start) {
  const bool resumes = start == Start::resume && recall();
  has_records_ = !earlier_.empty();
  remove_journals(*out_, {.whole_run = !shard_, .shard_count = shard_ ? shard_->count : 0});
  clear_out_folder(plan_, *out_,
                   [this](std::size_t point) { return has(point) || is_anothers(point); });
  const Shard own = shard_.value_or(Shard{});
  if (resumes) {
    journal_->carry_on();
  } else {
    journal_->begin({plan_.recipe, own});
  }
  for (const std::size_t point : own.points(plan_.points)) {
    if (!has(point)) unrecorded_.insert(point);
  }
}

// False if the journal is not this run's.
bool PointStore::recall() {
  const std::optional<JournalHeading> heading = journal_->read_heading();
  if (!heading || heading->shard != shard_.value_or(Shard{})) return false;
  if (const auto changed = find_difference(plan_.recipe, heading->recipe)) {
    fmt::print(stderr, "hcasim: starting afresh, since {} has changed\n", printable(*changed));
    return false;
  }
  earlier_ = journal_->read_records(plan_);
  std::erase_if(earlier_, [this](const auto& entry) {
    return entry.second.cut_short || !has_its_files(plan_, entry.second, *out_);
  });
  return true;
}

// Shards may share a folder, even as they run.
bool PointStore::is_anothers(std::size_t point) const {
  return shard_ && !shard_->holds(point) &&
         exists(*out_ / journal_name(Shard::holding(point, shard_->count)));
}

bool PointStore::has(std::size_t point, const std::string& variant) const {
  return earlier_.contains({point, variant});
}

scenarios::PointResult PointStore::take(std::size_t point, const std::string& variant) {
  return std::move(earlier_.extract({point, variant}).mapped().result);
}

void PointStore::keep(std::size_t point, const std::string& variant, const PointEnd& end) {
  if (!journal_) return;
  PointRecord record{point, variant, end.result, end.cut_short};
  if (variant.empty()) {
    if (end.cut_short) remove_files(point);
    const Job& job = plan_.job_of(point);
    record.files = measure_point_files(plan_.recipe, *out_ / job.folder, point - job.first_point);
  }
  journal_->add(plan_, std::move(record));
  unrecorded_.erase(point);
  has_records_ = true;
}

void PointStore::finish() {
  if (!journal_) return;
  if (shard_) {
    journal_->sync();
  } else {
    settle_journal(plan_, journal_->read_again(plan_), *out_);
  }
  journal_.reset();
}

void PointStore::remove_files(std::size_t point) const {
  const Recipe& recipe = plan_.recipe;
  if (!recipe.pcap && !recipe.vcd && !recipe.timeline) return;
  const Job& job = plan_.job_of(point);
  remove_point_files(*out_ / job.folder, point - job.first_point);
}

void PointStore::abandon() {
  for (const std::size_t point : unrecorded_) remove_files(point);
  std::error_code ignored;
  if (!has_records_) remove(journal_->file(), ignored);
}

}  // namespace hcasim::tools
