#include "tools/calibrate/calibrate.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <set>

#include "scenarios/engine/load/preset_file.h"
#include "scenarios/engine/load/text.h"
#include "sim/units.h"
#include "tools/base/atomic_file.h"
#include "tools/calibrate/calibration_text.h"
#include "tools/pool/point_pool.h"

namespace hcasim::tools {
namespace calibrate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_rows = 1000;
constexpr std::uint32_t longest_message_bytes = 64 * MiB;
constexpr std::size_t most_remarks_shown = 40;

template <typename Enum>
Enum choose_option(std::string_view option, const std::string& text,
                   const std::vector<Enum>& valid) {
  scenarios::Words known;
  for (const Enum value : valid) {
    if (sim::named<Enum>(sim::lower_case(text)) == value) return value;
    known.push_back(sim::name_of(value));
  }
  throw UsageError{fmt::format("{}: {} is not one of: {}", option, scenarios::quote(text),
                               fmt::join(known, ", "))};
}

Stated read_stated(const CalibrateArguments& arguments, const presets::Preset& base) {
  using enum fabric::Topology;
  Stated stated;
  if (arguments.link) stated.link = choose_option("--link", *arguments.link, base.abilities.links);
  if (arguments.topology) {
    stated.topology =
        choose_option("--topology", *arguments.topology, std::vector{single_switch, direct});
  }
  if (!arguments.slot) return stated;
  try {
    Testbed{}.set("pcie", *arguments.slot);
  } catch (const sim::BadValue& error) {
    throw UsageError{fmt::format("--pcie: {}", error.what())};
  }
  stated.slot = sim::lower_case(*arguments.slot);
  return stated;
}

// Before the fit, which takes a while. A slip of the shell must not cost a log or a scenario.
void check_out_file(const fs::path& out) {
  if (out.filename().empty() || fs::is_directory(out)) {
    throw UsageError{fmt::format("--out: {} does not name a file", scenarios::quote(out.string()))};
  }
  if (fs::exists(out) &&
      !(fs::is_regular_file(out) && (fs::is_empty(out) || scenarios::is_preset_file(out)))) {
    throw UsageError{
        fmt::format("--out: {} is not a preset file, and is not written over", out.string())};
  }
  if (access(fs::absolute(out).parent_path().c_str(), W_OK) != 0) {
    throw UsageError{fmt::format("--out: cannot write {}: {}", out.string(), std::strerror(errno))};
  }
}

void remark_on_lone_servers(Readings& readings) {
  std::set<scenarios::PerftestKind> seen;
  for (const Measurement& row : readings.rows) {
    if (!row.from_server || !row.trial.is_bandwidth() || !seen.insert(row.trial.test).second)
      continue;
    readings.remark(row.location, "only the server's copy is usable: taking the client's defaults");
  }
}

Readings read_inputs(const std::vector<std::string>& inputs, const presets::Preset& base) {
  Readings readings;
  for (const std::string& input : inputs) {
    const bool is_stdin = input == "-";
    read_output(scenarios::read_bytes(is_stdin ? "/dev/stdin" : input), is_stdin ? "stdin" : input,
                base, readings);
  }
  readings.rows = merge_repeats(std::move(readings.rows));
  remark_on_lone_servers(readings);
  if (readings.rows.size() > most_rows) {
    throw UsageError{fmt::format("{} different rows are more than the limit of {}",
                                 readings.rows.size(), most_rows)};
  }
  return readings;
}

std::string why_unrunnable(const Testbed& testbed, const Measurement& row) {
  if (row.trial.size > longest_message_bytes) {
    return "its message is longer than the limit of " + sim::format_size(longest_message_bytes);
  }
  try {
    check_runnable(testbed, row);
    return {};
  } catch (const scenarios::LoadError& error) {
    return error.cause();
  }
}

// A cause that holds for a whole sweep is given once.
void drop_unrunnable(const Testbed& testbed, Readings& readings) {
  std::string last_cause;
  std::erase_if(readings.rows, [&](const Measurement& row) {
    const std::string cause = why_unrunnable(testbed, row);
    if (!cause.empty() && cause != last_cause) {
      readings.remark(row.location, "this row, and any like it, is left out: " + cause);
    }
    last_cause = cause;
    return !cause.empty();
  });
}

void print_remarks(const std::vector<std::string>& remarks) {
  const std::size_t shown = std::min(remarks.size(), most_remarks_shown);
  for (std::size_t index = 0; index < shown; ++index) fmt::print(stderr, "{}\n", remarks[index]);
  if (shown < remarks.size()) fmt::print(stderr, "and {} more such\n", remarks.size() - shown);
}

Calibration fit_with_progress(const presets::Preset& base, Surroundings surroundings,
                              const Readings& readings, unsigned jobs) {
  const bool is_watched = isatty(STDERR_FILENO) != 0;
  if (is_watched) fmt::print(stderr, "Fitting ");
  infer_surroundings(base, readings.rows, jobs, surroundings);
  Calibration calibration = fit_preset(base, surroundings, readings, jobs, [&] {
    if (is_watched) fmt::print(stderr, ".");
  });
  if (is_watched) fmt::print(stderr, "\n");
  return calibration;
}

}  // namespace
}  // namespace calibrate

ExitStatus calibrate_command(const CalibrateArguments& arguments) {
  using namespace calibrate;
  const presets::Preset* base = scenarios::find_device(arguments.device);
  if (base == nullptr) throw UsageError{scenarios::no_such_device(arguments.device)};
  const Surroundings surroundings = assume_surroundings(*base, read_stated(arguments, *base));
  if (arguments.out) check_out_file(*arguments.out);

  Readings readings = read_inputs(arguments.inputs, *base);
  drop_unrunnable(surroundings.testbed(*base), readings);
  print_remarks(readings.remarks);
  if (readings.rows.empty() && readings.key_costs.empty()) {
    throw UsageError{"the input holds no measurement that can be used"};
  }

  const Calibration calibration =
      fit_with_progress(*base, surroundings, readings, arguments.jobs.value_or(available_cores()));
  // The terminal first: if the disk is full, the values are still not lost.
  fmt::print("{}\n\n{}", base->title, calibration_report(calibration));
  std::fflush(stdout);
  if (arguments.out) {
    write_atomically(*arguments.out, preset_text(calibration));
    fmt::print("Wrote {}. Name it as the 'device' of a node.\n", *arguments.out);
  }
  return ExitStatus::passed;
}

}  // namespace hcasim::tools
