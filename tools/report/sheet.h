#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/report/outcome.h"

namespace hcasim::tools {

struct NamedText {
  bool operator==(const NamedText&) const = default;

  std::string name;
  std::string text;
};

// What `run`, `exec` and `validate` all give, as results.csv and junit.xml need it.
struct Sheet {
  // A point, a program or a case.
  struct Row {
    std::string label;
    std::vector<NamedText> params;
    std::vector<NamedText> figures;
    std::vector<std::string> rules;     // of the checker, that were broken; each once
    std::vector<std::string> failures;  // each has a first line that stands alone
    std::vector<std::string> notes;
    std::vector<std::string> drift;  // from a baseline
  };

  std::string name;
  std::vector<Row> rows;
  std::vector<Drift::MissingPoint> missing;
};

Sheet sheet_of(const Outcome& outcome);
Sheet program_sheet(const std::string& name, const scenarios::PointResult& point, int exit_status);

inline constexpr std::string_view stage_prefix = "breakdown_us.";
inline constexpr std::string_view negotiated_prefix = "negotiated.";
// The label of a scenario's point if it has no sweep.
inline constexpr std::string_view only_point = "(no sweep)";

// The metrics, then the breakdown and what was negotiated, with the prefixes above. A number has
// the fewest digits that read back as the same double.
std::vector<NamedText> figures_of(const scenarios::PointResult& point);

// Messages name the scenario by its path, which would make equal runs from two places differ. This
// leaves only the file's name.
std::vector<std::string> portable(std::vector<std::string> messages, const std::string& source);

}  // namespace hcasim::tools
