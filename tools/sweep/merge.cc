#include "tools/sweep/merge.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "tools/output/out_folder.h"
#include "tools/pool/interruption.h"
#include "tools/sweep/point_files.h"
#include "tools/sweep/reporter.h"
#include "tools/sweep/shard_set.h"

namespace hcasim::tools {
namespace {

// A shard may lie in --out itself. Its journal and its files then stay where they are.
bool lies_in(const StoredShard& shard, const std::filesystem::path& out) {
  return equivalent(shard.folder(), out);
}

void clear_for_merge(ShardSet& set, const std::filesystem::path& out) {
  make_out_folder(out);
  const bool in_place = std::ranges::any_of(
      set.shards, [&](const StoredShard& shard) { return lies_in(shard, out); });
  remove_journals(out, {.shard_count = in_place ? set.shards.size() : 0});
  clear_out_folder(set.plan, out,
                   [&](std::size_t point) { return lies_in(set.holder_of(point), out); });
}

}  // namespace

ExitStatus merge_command(const MergeArguments& arguments) {
  ShardSet set = read_shards(arguments.folders);
  const std::filesystem::path out = arguments.out;
  Reporter reporter{set.plan, out, arguments.baseline, arguments.update_baseline};

  const InterruptionScope interruptions;
  clear_for_merge(set, out);
  Journal::Records records;
  for (std::size_t point = 0; point < set.plan.points; ++point) {
    StoredShard& shard = set.holder_of(point);
    PointRecord& record = shard.records.at({point, ""});
    const Job& job = set.plan.job_of(point);
    if (!record.files.empty() && !lies_in(shard, out)) {
      copy_point_files(record.files, shard.folder() / job.folder, out / job.folder,
                       point - job.first_point);
    }
    reporter.add(point, record.result);
    records.emplace(Journal::Key{point, ""}, std::move(record));
  }
  settle_journal(set.plan, std::move(records), out);
  return reporter.conclude();
}

}  // namespace hcasim::tools
