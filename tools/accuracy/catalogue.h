#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/load/value.h"
#include "sim/names.h"

// Published measurements, each with the scenario that repeats it. measurements.yaml describes the
// layout.
namespace hcasim::tools::accuracy {

// Parameters may be tuned to `fit` rows alone. A `direction` row gives only a sign and a rough
// size.
enum class Use { fit, check, direction };
sim::Names<Use> names(Use);

enum class Unit { us, ns, mib_per_s, mb_per_s, mops, ops, kops, percent };
sim::Names<Unit> names(Unit);

// Limits on absolute errors, in per cent.
struct Bounds {
  std::optional<double> mean;
  std::optional<double> worst;
};

struct Source {
  std::string key;
  std::string title;
  std::string address;  // empty if none is known
};

// Rows whose errors are averaged together.
struct Group {
  std::string key;
  std::string title;
  std::optional<Bounds> target;
  bool is_outlier = false;  // its rows are shown, and never averaged
};

// One number that a simulation gives.
struct Experiment {
  scenarios::ValuePtr scenario;
  std::string metric;
};

struct Row {
  std::string id;
  Use use = Use::fit;
  std::string at;  // what sets it apart in its series
  double published = 0;
  std::string printed;  // the same, with the source's digits
  std::string group;
  std::optional<Experiment> experiment;  // none if it cannot be simulated
  std::optional<Experiment> peak;        // if it is a percentage of this
  std::optional<double> simulated;
};

// Rows that one source measured in one way.
struct Series {
  std::string key;
  std::string title;
  std::string note;  // what is assumed or stands in, or why it cannot be simulated
  Unit unit = Unit::us;
  unsigned shared_by = 1;  // the metric is a sum over this many nodes, and the rows are of one
  std::vector<Row> rows;
};

// What a change of policy does in the model, with one way of learning of completions.
struct Shift {
  Experiment before;
  Experiment after;
  double simulated_before = 0;
  double simulated_after = 0;
};

// What a change of policy did to a whole storage stack.
struct Contrast {
  std::vector<std::string> ids;
  std::string title;
  std::vector<double> figures;  // before and after, unless only the change is published
  Unit unit = Unit::us;
  std::vector<double> change;  // in per cent: one value, or the ends of a range
  Shift polled;
  Shift interrupted;
};

enum class Ordinate { linear, log, error };
sim::Names<Ordinate> names(Ordinate);

struct Curve {
  std::string label;
  std::string series;
};

struct Panel {
  std::string title;
  std::string abscissa;  // "bytes", or what is counted
  Ordinate ordinate = Ordinate::linear;
  std::vector<Curve> curves;
};

struct Plot {
  std::string name;
  std::vector<Panel> panels;
};

struct Catalogue {
  const Series& series_named(std::string_view key) const;

  std::vector<Source> sources;
  std::vector<Group> groups;
  std::vector<Series> series;
  std::vector<Contrast> contrasts;
  std::vector<Plot> plots;
};

// `bytes` are those of a file, which messages call `source`. Throws LoadError.
Catalogue parse_catalogue(std::string_view bytes, const std::string& source);

// The document of a file whose `version` this release can read. Throws LoadError.
scenarios::ValuePtr parse_versioned(std::string_view bytes, const std::string& source);

// Keeps the rows whose id starts with one of `prefixes`, and that have one of `uses`. An empty list
// stands for all. Throws UsageError if a prefix selects nothing.
void select_rows(Catalogue& catalogue, const std::vector<std::string>& prefixes,
                 const std::vector<Use>& uses);

}  // namespace hcasim::tools::accuracy
