#include "tools/slurm/script.h"

#include <fmt/format.h>

#include "tools/base/shell_word.h"

namespace hcasim::tools::slurm {
namespace {

constexpr std::string_view script_text = R"(#!/bin/bash
# Written by `hcasim run --slurm`. Each task of the array runs one of the shards in the arguments.
exec >>{logs}/"${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID.log" 2>&1
shift "$SLURM_ARRAY_TASK_ID"
echo "Shard $1 of {shards}, on $SLURMD_NODENAME"
cd {folder} || exit 2
{program} run {options}--jobs {jobs} --shard "$1/{shards}" --resume --out {out}/"$1" -- {inputs}
status=$?
# A point that fails is a result, and no fault of the task's.
exit $((status == 1 ? 0 : status))
)";

// Up to the most that --jobs takes.
constexpr std::string_view granted_cpus =
    "$((SLURM_CPUS_ON_NODE > 512 ? 512 : SLURM_CPUS_ON_NODE))";

// Each is followed by a blank.
std::string shell_words(const std::vector<std::string>& texts) {
  std::string words;
  for (const std::string& text : texts) words += shell_word(text) + ' ';
  return words;
}

}  // namespace

std::string batch_script(const TaskCommand& command) {
  return fmt::format(
      script_text, fmt::arg("logs", shell_word(command.log_folder.native())),
      fmt::arg("shards", command.shards),
      fmt::arg("folder", shell_word(command.working_folder.native())),
      fmt::arg("program", shell_word(command.program.native())),
      fmt::arg("options", shell_words(command.options)),
      fmt::arg("jobs", command.jobs ? std::to_string(*command.jobs) : std::string{granted_cpus}),
      fmt::arg("out", shell_word(command.shard_folder.native())),
      fmt::arg("inputs", shell_words(command.inputs)));
}

std::filesystem::path log_file(const std::filesystem::path& log_folder,
                               const std::string& task_id) {
  return log_folder / (task_id + ".log");
}

std::string log_pattern(const std::filesystem::path& log_folder) {
  std::string folder;
  for (const char byte : log_folder.native()) {
    // One backslash turns off all of Slurm's patterns. The script still writes its own part.
    if (byte == '\\') return "/dev/null";
    folder.append(byte == '%' ? 2 : 1, byte);
  }
  return log_file(folder, "%A_%a");
}

}  // namespace hcasim::tools::slurm
