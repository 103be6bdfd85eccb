#include "tools/accuracy/command.h"

#include <fmt/format.h>

#include <cstdio>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/text.h"
#include "tools/accuracy/errors.h"
#include "tools/accuracy/page.h"
#include "tools/accuracy/simulate.h"
#include "tools/accuracy/tables.h"
#include "tools/base/atomic_file.h"

namespace hcasim::tools::accuracy {
namespace {

constexpr std::string_view measurements_file = "tools/accuracy/measurements.yaml";
constexpr std::string_view ceilings_file = "tools/accuracy/ceilings.yaml";

Catalogue load_chosen_rows(const Arguments& arguments) {
  std::vector<Use> uses;
  for (const std::string& word : arguments.uses) {
    const std::optional<Use> use = sim::named<Use>(word);
    if (!use) {
      throw UsageError{
          fmt::format("--use: {} is not fit, check or direction", scenarios::quote(word))};
    }
    uses.push_back(*use);
  }
  const std::filesystem::path file = arguments.root / measurements_file;
  Catalogue catalogue = parse_catalogue(scenarios::read_bytes(file), file.string());
  select_rows(catalogue, arguments.prefixes, uses);
  return catalogue;
}

void print_scenarios(const Catalogue& catalogue, const Changes& changes) {
  const auto print = [&](const std::string& label, const Experiment& experiment) {
    fmt::print("# {}: {}\n{}\n", label, experiment.metric, scenario_text(experiment, changes));
  };
  for (const Series& series : catalogue.series) {
    for (const Row& row : series.rows) {
      if (row.experiment) print(row.id, *row.experiment);
      if (row.peak) print(row.id + ", peak", *row.peak);
    }
  }
  for (const Contrast& contrast : catalogue.contrasts) {
    print(contrast.ids.front() + ", before", contrast.polled.before);
    print(contrast.ids.front() + ", after", contrast.polled.after);
  }
}

void print_grid(const Grid& grid) {
  if (!grid.rows.empty()) fmt::print("{}\n", grid.for_terminal());
}

void print_rows(const Catalogue& catalogue) {
  for (const Series& series : catalogue.series) {
    if (series.rows.empty()) continue;
    fmt::print("{}\n", series.title);
    print_grid(series_grid(series));
    if (!series.rows.front().experiment) fmt::print("  Not simulated. {}\n\n", series.note);
  }
  print_grid(contrasts_grid(catalogue));
}

bool is_current(const Document& document) {
  return exists(document.file) && scenarios::read_bytes(document.file) == document.text;
}

// Writes what has changed or, with --check, complains of it. Errors that have grown are published
// too, since the page must be true.
ExitStatus publish(const Catalogue& catalogue, const Arguments& arguments) {
  const std::vector<Errors> summary = summarize(catalogue);
  const std::filesystem::path ceilings = (arguments.root / ceilings_file).lexically_normal();
  if (arguments.record) write_atomically(ceilings, record_ceilings(summary));
  std::vector<std::string> complaints =
      check_ceilings(summary, scenarios::read_bytes(ceilings), ceilings.string());
  for (const Document& document : documents(catalogue, arguments.root)) {
    if (is_current(document)) continue;
    const std::string name = document.file.lexically_relative(arguments.root).string();
    if (arguments.check) {
      complaints.push_back(name + " is out of date; tools/accuracy/run writes it");
      continue;
    }
    create_directories(document.file.parent_path());
    write_atomically(document.file, document.text);
    fmt::print("Wrote {}\n", name);
  }
  std::fflush(stdout);
  for (const std::string& complaint : complaints) fmt::print(stderr, "accuracy: {}\n", complaint);
  return complaints.empty() ? ExitStatus::passed : ExitStatus::failed;
}

}  // namespace

ExitStatus accuracy_command(const Arguments& arguments) {
  Catalogue catalogue = load_chosen_rows(arguments);
  Changes changes;
  for (const std::string& assignment : arguments.assignments) {
    changes.push_back(scenarios::parse_override(assignment, "--set"));
  }
  if (arguments.scenarios) {
    print_scenarios(catalogue, changes);
    return ExitStatus::passed;
  }
  simulate(catalogue, changes, arguments.jobs);
  const bool is_trial = !arguments.prefixes.empty() || !arguments.uses.empty() || !changes.empty();
  if (is_trial) print_rows(catalogue);
  print_grid(targets_grid(catalogue));
  print_grid(groups_grid(catalogue));
  return is_trial ? ExitStatus::passed : publish(catalogue, arguments);
}

}  // namespace hcasim::tools::accuracy
