#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/html/markup.h"

namespace hcasim::tools::html {

enum class ChartKind {
  lines,    // with a marker at each datum
  curves,   // without
  columns,  // side by side
  stacks,   // bars that lie flat, end to end
  tornado,  // bars that lie flat, and reach either way from `base`
};

struct Mark {
  double value = 0;
  std::string label;
};

struct Scale {
  std::string title;  // with the unit
  bool logarithmic = false;
  std::vector<Mark> marks;  // ticks, in place of those that Chart.js would choose
  std::optional<double> most;
};

struct Datum {
  double key = 0;  // for bars and columns, an index in `categories`
  double value = 0;
  std::string tip;
  bool failed = false;
};

struct Series {
  std::string label;
  std::string_view colour;
  std::string_view marker = "rect";
  std::vector<Datum> data;
};

struct Chart {
  ChartKind kind = ChartKind::lines;
  std::string caption;
  Scale keys;
  Scale values;
  std::vector<std::string> categories;
  std::vector<Series> series;
  double base = 0;
  bool has_legend = true;
};

// A canvas and its Chart.js configuration, or nothing if the chart has no data.
Html figure(Chart chart);

// A logarithmic scale with round ticks, if the values span too much for a linear one.
Scale scale_for(std::string title, double least, double most);

}  // namespace hcasim::tools::html
