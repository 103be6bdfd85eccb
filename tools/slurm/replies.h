#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/slurm/cluster.h"

// Reads what Slurm's commands print. Sites wrap them to add banners, so other lines are skipped.
namespace hcasim::tools::slurm {

inline constexpr std::string_view squeue_format = "%F|%K|%T|%r";

std::vector<Task> read_tasks(const std::string& squeue_output);

// From `sbatch --parsable`.
std::optional<std::string> read_job_id(const std::string& sbatch_output);

// From `scontrol show config`. Gives Slurm's default if that names no limit.
std::size_t read_max_array_size(const std::string& configuration);

// Whether a command failed for want of an answer, rather than by a refusal.
bool is_outage(std::string_view error_output);

std::vector<std::string> lines_of(const std::string& text);

}  // namespace hcasim::tools::slurm
