#include "tools/sweep/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/preset_file.h"
#include "scenarios/engine/load/text.h"
#include "tools/base/printable.h"
#include "tools/output/out_folder.h"
#include "tools/sweep/build_id.h"
#include "tools/sweep/scenario_files.h"

namespace hcasim::tools {
namespace {

using scenarios::Override;

Recipe recipe_of_options(const RunArguments& arguments) {
  Recipe recipe{.build = identify_build(),
                .every_cycle = arguments.every_cycle,
                .no_check = arguments.no_check,
                .pcap = arguments.pcap,
                .vcd = arguments.vcd,
                .timeline = arguments.timeline,
                .trace_window = arguments.trace_window.value_or("")};
  for (const std::string& assignment : arguments.assignments) {
    recipe.assignments.push_back({assignment, "--set " + scenarios::quote(assignment)});
  }
  if (arguments.seed) recipe.assignments.push_back({"seed=" + *arguments.seed, "--seed"});
  return recipe;
}

std::vector<Override> read_overrides(const Recipe& recipe) {
  std::vector<Override> overrides;
  for (const Recipe::Assignment& assignment : recipe.assignments) {
    overrides.push_back(scenarios::parse_override(assignment.text, assignment.option));
  }
  return overrides;
}

void add_job(Plan& plan, const Recipe::File& file, const std::vector<Override>& overrides) {
  scenarios::Study study = scenarios::parse_study(file.bytes, file.path, overrides);
  const std::size_t size = study.size();
  plan.jobs.push_back({.outcome = {std::move(study), std::vector<scenarios::PointResult>(size)},
                       .folder = file.folder,
                       .first_point = plan.points});
  plan.points += size;
}

void report_bad_file(const std::string& name, const scenarios::LoadError& error) {
  fmt::print(stderr, "{}\n", printable(error.what()));
  if (error.location().source != name) fmt::print(stderr, "  while loading {}\n", printable(name));
}

}  // namespace

std::size_t Plan::job_index(std::size_t point) const {
  return std::ranges::upper_bound(jobs, point, {}, &Job::first_point) - jobs.begin() - 1;
}

std::optional<Plan> load_plan(const RunArguments& arguments) {
  Plan plan{.recipe = recipe_of_options(arguments)};
  const std::vector<Override> overrides = read_overrides(plan.recipe);
  const std::vector<ScenarioFile> files = find_scenarios(arguments.inputs);
  for (const ScenarioFile& file : files) {
    try {
      plan.recipe.scenarios.push_back({.path = file.path,
                                       .bytes = scenarios::read_bytes(file.path),
                                       .folder = avoid_reserved_names(file.folder)});
      add_job(plan, plan.recipe.scenarios.back(), overrides);
    } catch (const scenarios::LoadError& error) {
      report_bad_file(file.path, error);
    }
  }
  if (plan.jobs.size() < files.size()) return std::nullopt;
  for (const scenarios::PresetFile& preset : scenarios::preset_files_read()) {
    plan.recipe.presets.push_back({preset.path, preset.bytes});
  }
  return plan;
}

void clear_out_folder(const Plan& plan, const std::filesystem::path& out,
                      const std::function<bool(std::size_t point)>& keeps) {
  std::vector<std::filesystem::path> folders;
  for (const Job& job : plan.jobs) folders.push_back(job.folder);
  clear_out_folder(out, folders, [&](std::size_t scenario, std::size_t point) {
    const Job& job = plan.jobs[scenario];
    return keeps && point < job.outcome.points.size() && keeps(job.first_point + point);
  });
}

Plan restore_plan(const Recipe& recipe) {
  for (const Recipe::File& preset : recipe.presets) {
    scenarios::supply_preset_file({preset.path, preset.bytes});
  }
  Plan plan{.recipe = recipe};
  const std::vector<Override> overrides = read_overrides(recipe);
  for (const Recipe::File& file : recipe.scenarios) add_job(plan, file, overrides);
  return plan;
}

}  // namespace hcasim::tools
