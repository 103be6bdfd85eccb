#include "tools/main/common_options.h"

#include <fmt/format.h>

#include "scenarios/engine/load/error.h"
#include "sim/units.h"

namespace hcasim::tools {
namespace {

constexpr unsigned max_jobs = 512;

unsigned parse_jobs(const std::string& text) {
  try {
    const std::uint64_t jobs = sim::parse_count(text);
    if (jobs >= 1 && jobs <= max_jobs) return static_cast<unsigned>(jobs);
  } catch (const sim::BadValue&) {  // The message below says more.
  }
  throw UsageError{fmt::format("--jobs: {} is not from 1 to {}", scenarios::quote(text), max_jobs)};
}

}  // namespace

void add_jobs_option(CLI::App& command, std::optional<unsigned>& jobs, std::string_view things) {
  command
      .add_option_function<std::string>(
          "-j,--jobs", [&jobs](const std::string& text) { jobs = parse_jobs(text); },
          fmt::format("{} to run at once (default: one for each core)", things))
      ->type_name("N");
}

}  // namespace hcasim::tools
