#include "tools/slurm/failure_report.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "driver_shim/hosting/server/descriptor.h"
#include "tools/base/printable.h"
#include "tools/slurm/replies.h"
#include "tools/slurm/script.h"

namespace hcasim::tools::slurm {
namespace {

// Many shards usually fail for one reason.
constexpr std::size_t logs_shown = 3;
constexpr std::size_t lines_shown = 15;

std::string quote_log(unsigned shard, const std::filesystem::path& log) {
  const hosting::Descriptor file = hosting::Descriptor::open(log, O_RDONLY);
  if (!file) {
    return fmt::format(
        "Shard {} left no log: its task never started, or its node cannot write {}\n", shard,
        printable(log.string()));
  }
  const std::vector<std::string> lines = lines_of(file.text());
  std::string text = fmt::format("Shard {}'s log, {}, ends:\n", shard, printable(log.string()));
  for (std::size_t i = lines.size() - std::min(lines.size(), lines_shown); i < lines.size(); ++i) {
    text += fmt::format("  {}\n", printable(lines[i]));
  }
  return text;
}

}  // namespace

std::string describe_failure(const std::vector<AbandonedShard>& abandoned, unsigned shards,
                             const std::filesystem::path& log_folder) {
  std::string text = fmt::format("{} of {} shard{} did not finish, so nothing was merged\n",
                                 abandoned.size(), shards, shards == 1 ? "" : "s");
  for (std::size_t i = 0; i < std::min(abandoned.size(), logs_shown); ++i) {
    text += quote_log(abandoned[i].number, log_file(log_folder, abandoned[i].last_task));
  }
  return text + "Finished points are kept: add --resume to carry on.";
}

}  // namespace hcasim::tools::slurm
