#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/html/markup.h"

namespace hcasim::tools::html {

// One with an empty body is left out.
struct Section {
  std::string_view id;
  std::string title;
  Html body;
};

struct Page {
  std::string title;
  bool passed = false;
  Html introduction;
  std::vector<Section> sections;
};

// The whole file. It holds Chart.js only if it has a chart.
std::string render(const Page& page);

}  // namespace hcasim::tools::html
