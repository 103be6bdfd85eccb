#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "tools/report/outcome.h"
#include "tools/sweep/recipe.h"
#include "tools/sweep/run_arguments.h"

namespace hcasim::tools {

// One scenario file on its way through the run.
struct Job {
  Outcome outcome;
  std::filesystem::path folder;  // for its results, relative to --out
  std::size_t first_point = 0;   // among the points of all jobs
};

// The scenarios of a run, loaded. Their points make one list.
struct Plan {
  std::size_t job_index(std::size_t point) const;
  const Job& job_of(std::size_t point) const { return jobs[job_index(point)]; }

  Recipe recipe;
  std::vector<Job> jobs;
  std::size_t points = 0;
};

// Reports every bad file on standard error, and then gives nothing.
std::optional<Plan> load_plan(const RunArguments& arguments);

// Makes the plan's folders in `out`, and removes what earlier runs left there, but for their
// journals and for the captures and traces of the points that it `keeps`.
void clear_out_folder(const Plan& plan, const std::filesystem::path& out,
                      const std::function<bool(std::size_t point)>& keeps = {});

// From the recipe alone, with no file read. Throws LoadError.
Plan restore_plan(const Recipe& recipe);

}  // namespace hcasim::tools
