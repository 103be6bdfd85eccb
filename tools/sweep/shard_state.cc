#include "tools/sweep/shard_state.h"

#include <exception>

#include "tools/sweep/journal.h"

namespace hcasim::tools {

ShardState shard_state(const Plan& plan, Shard shard, const std::filesystem::path& folder) {
  try {
    Journal journal{folder / journal_name(shard), RecordFile::Access::read};
    const std::optional<JournalHeading> heading = journal.read_heading();
    if (!heading || heading->shard != shard || find_difference(heading->recipe, plan.recipe)) {
      return {};
    }
    ShardState state;
    for (const auto& entry : journal.read_records(plan)) {
      if (has_its_files(plan, entry.second, folder)) ++state.done;
      if (entry.second.cut_short) state.any_cut_short = true;
    }
    state.complete = state.done == shard.points(plan.points).size();
    return state;
  } catch (const std::exception&) {
    return {};  // It has not begun, or else its own run will say what is wrong.
  }
}

}  // namespace hcasim::tools
