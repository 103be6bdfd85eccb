#include "tools/slurm/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>

#include "scenarios/engine/load/error.h"
#include "sim/units.h"
#include "tools/base/status.h"

namespace hcasim::tools::slurm {
namespace {

// A task takes about a second to start, and sites limit the jobs that one user may queue.
constexpr std::size_t points_for_each_shard = 16;
constexpr std::size_t most_default_shards = 100;
constexpr unsigned max_shards = 10'000;
constexpr unsigned max_retries = 100;

struct ReservedOption {
  std::string_view name;
  std::string_view letter;
  std::string_view why;
};

constexpr auto reserved_options = std::to_array<ReservedOption>({
    {"--array", "-a", "use --shards"},
    {"--output", "-o", "the logs go to slurm/logs in the --out folder"},
    {"--error", "-e", "the logs go to slurm/logs in the --out folder"},
    {"--job-name", "-J", "hcasim finds its jobs by their name; use --comment"},
    {"--chdir", "-D", "tasks run in the current folder"},
    {"--clusters", "-M", "set SLURM_CLUSTERS, so that squeue asks the same cluster"},
    {"--requeue", "", "use --retries"},
    {"--wait", "-W", "hcasim waits by itself"},
    {"--wrap", "", "hcasim writes the script"},
    {"--quiet", "-Q", "hcasim needs the job's id"},
    {"--test-only", "", "hcasim needs the job's id"},
});

unsigned count_within(std::string_view flag, const std::string& text, unsigned min, unsigned max) {
  try {
    const std::uint64_t count = sim::parse_count(text);
    if (count >= min && count <= max) return static_cast<unsigned>(count);
  } catch (const sim::BadValue&) {  // The message below says more.
  }
  throw UsageError{
      fmt::format("{}: {} is not from {} to {}", flag, scenarios::quote(text), min, max)};
}

void check_sbatch_option(const std::string& option) {
  if (!option.starts_with('-') || option.find_first_not_of('-') == std::string::npos) {
    throw UsageError{fmt::format("--sbatch: {} is not an option, such as --partition=debug",
                                 scenarios::quote(option))};
  }
  const std::string name =
      option.substr(0, option.starts_with("--") ? option.find_first_of("= ") : 2);
  for (const ReservedOption& reserved : reserved_options) {
    if (name != reserved.name && name != reserved.letter) continue;
    throw UsageError{fmt::format("--sbatch: {} cannot be passed on: {}", name, reserved.why)};
  }
}

std::vector<std::string> sbatch_arguments(const RunArguments& arguments) {
  std::vector<std::string> words;
  if (arguments.jobs) words.push_back(fmt::format("--cpus-per-task={}", *arguments.jobs));
  for (const std::string& option : arguments.sbatch) {
    check_sbatch_option(option);
    // "-p debug" is two arguments, but "--comment=a b" is one.
    const std::size_t blank = option.find(' ');
    if (blank < option.find('=')) {
      words.insert(words.end(), {option.substr(0, blank), option.substr(blank + 1)});
    } else {
      words.push_back(option);
    }
  }
  return words;
}

std::vector<std::string> task_arguments(const RunArguments& arguments) {
  std::vector<std::string> words;
  const auto add_value = [&words](const char* flag, const std::optional<std::string>& value) {
    if (value) words.insert(words.end(), {flag, *value});
  };
  for (const std::string& assignment : arguments.assignments) add_value("--set", assignment);
  add_value("--seed", arguments.seed);
  add_value("--timeout", arguments.timeout);
  add_value("--stall-limit", arguments.stall_limit);
  add_value("--trace-window", arguments.trace_window);
  if (arguments.every_cycle) words.emplace_back("--every-cycle");
  if (arguments.no_check) words.emplace_back("--no-check");
  if (arguments.pcap) words.emplace_back("--pcap");
  if (arguments.vcd) words.emplace_back("--vcd");
  if (arguments.timeline) words.emplace_back("--timeline");
  return words;
}

void require_lasting_file(const std::string& input) {
  std::error_code ignored;
  if (std::filesystem::is_other(input, ignored) || input == "/dev/stdin" ||
      input.starts_with("/dev/fd/")) {
    throw UsageError{fmt::format("--slurm: tasks could not read {}; save the scenario in a file",
                                 scenarios::quote(input))};
  }
}

}  // namespace

Options read_options(const RunArguments& arguments) {
  for (const std::string& input : arguments.inputs) require_lasting_file(input);
  Options options{.for_sbatch = sbatch_arguments(arguments),
                  .for_tasks = task_arguments(arguments)};
  if (arguments.shards) options.shards = count_within("--shards", *arguments.shards, 1, max_shards);
  if (arguments.retries) {
    options.retries = count_within("--retries", *arguments.retries, 0, max_retries);
  }
  return options;
}

unsigned choose_shards(std::optional<unsigned> wanted, std::size_t points,
                       std::optional<unsigned> earlier) {
  if (!wanted) {
    const std::size_t shards = (points + points_for_each_shard - 1) / points_for_each_shard;
    return earlier.value_or(static_cast<unsigned>(std::min(shards, most_default_shards)));
  }
  const auto shards = static_cast<unsigned>(std::min<std::size_t>(*wanted, points));
  if (earlier && shards != *earlier) {
    throw UsageError{fmt::format(
        "--resume: the sweep began with --shards {}; keep that, or drop --resume to start again",
        *earlier)};
  }
  return shards;
}

}  // namespace hcasim::tools::slurm
