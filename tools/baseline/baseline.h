#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/baseline/tolerance.h"
#include "tools/report/sheet.h"

// What a baseline holds. docs/regression.md describes its file.
namespace hcasim::tools::baseline {

inline constexpr int format_version = 1;

// Runs of digits count as numbers, so 8 comes before 32.
struct NaturalOrder {
  bool operator()(const std::string& left, const std::string& right) const;
};

using Figures = std::vector<NamedText>;
using Points = std::map<std::string, Figures, NaturalOrder>;  // by label

struct Record {
  std::string name;  // the scenario's
  Points points;
};

// By the scenario's file, as a path from the folder that holds them all.
using Records = std::map<std::string, Record, NaturalOrder>;

struct Baseline {
  std::vector<Tolerance> tolerances;
  Records scenarios;
};

// "workload.io_size=4KiB". A number reads the same however it was spelt.
std::string setting_of(const std::string& key, const scenarios::Value& value);
// What identifies a point: its settings in the order of their keys, whatever the sweep's order.
std::string label_of(std::vector<std::string> settings);
std::string label_of(const scenarios::Study& study, std::size_t point);

Record record_of(const Outcome& outcome);

}  // namespace hcasim::tools::baseline
