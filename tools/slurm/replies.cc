#include "tools/slurm/replies.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

namespace hcasim::tools::slurm {
namespace {

constexpr std::size_t default_max_array_size = 1001;

bool is_job_id(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The 7 of "NAME = 7" or "NAME=7".
std::optional<std::size_t> setting(std::string_view text, std::string_view name) {
  const std::size_t at = text.find(name);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(" =", at + name.size()), text.size()));
  std::size_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
    return std::nullopt;
  }
  return value;
}

}  // namespace

std::vector<Task> read_tasks(const std::string& squeue_output) {
  std::vector<Task> tasks;
  for (const std::string& line : lines_of(squeue_output)) {
    std::istringstream fields{line};
    Task task;
    std::getline(fields, task.job, '|');
    std::getline(fields, task.index, '|');
    std::getline(fields, task.state, '|');
    std::getline(fields, task.reason);
    if (is_job_id(task.job) && !task.state.empty()) tasks.push_back(task);
  }
  return tasks;
}

std::optional<std::string> read_job_id(const std::string& sbatch_output) {
  std::optional<std::string> id;
  for (const std::string& line : lines_of(sbatch_output)) {
    const std::string before_cluster = line.substr(0, line.find(';'));
    if (is_job_id(before_cluster)) id = before_cluster;
  }
  return id;
}

std::size_t read_max_array_size(const std::string& configuration) {
  const std::size_t indices =
      setting(configuration, "MaxArraySize").value_or(default_max_array_size);
  return std::min(indices, setting(configuration, "max_array_tasks").value_or(indices));
}

bool is_outage(std::string_view error_output) {
  static constexpr auto symptoms = std::to_array<std::string_view>(
      {"Unable to contact slurm controller", "Socket timed out", "Zero Bytes were transmitted",
       "Communication connection failure", "Connection refused", "Connection reset",
       "Transport endpoint is not connected", "in standby mode", "temporarily unavailable"});
  return std::ranges::any_of(symptoms, [error_output](std::string_view symptom) {
    return error_output.find(symptom) != std::string_view::npos;
  });
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace hcasim::tools::slurm
