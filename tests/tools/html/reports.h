#pragma once

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/scenarios/load/samples.h"
#include "tools/html/report_html.h"

namespace hcasim::test {

inline scenarios::PointResult io_point(double latency) {
  return {.metrics = {{"latency_mean_us", latency}, {"iops", 1e6 / latency}},
          .breakdown_us = {{"wire", 1}, {"invalidation", latency - 1}},
          .ladder = {{"initiator", "target"},
                     {{0, "wire", "command", "wire", 0, 1},
                      {1, "card", "invalidate", "invalidation", 1, latency}}},
          .distributions = {{"latency", 10, {{0, latency - 1}, {100, latency + 1}}}}};
}

inline tools::Outcome outcome_with(const std::string& sweep, const std::vector<double>& latencies) {
  tools::Outcome outcome{study_of(iser_sample + sweep)};
  for (const double latency : latencies) outcome.points.push_back(io_point(latency));
  REQUIRE(outcome.points.size() == outcome.study.size());
  return outcome;
}

// Three policies at each of two depths.
inline const std::string policies_by_depth = R"(sweep:
  workload.queue_depth: [1, 32]
  workload.invalidation: [local_awaited, local_posted, remote]
compare: workload.invalidation
)";

inline std::string html_of(const tools::Outcome& outcome) {
  return tools::report_html(outcome, tools::sheet_of(outcome));
}

// Each stretch of `text` that lies between the two.
inline std::vector<std::string> all_between(const std::string& text, const std::string& open,
                                            const std::string& close) {
  std::vector<std::string> found;
  for (auto at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

// Empty if the page has no such section.
inline std::string section_of(const std::string& html, const std::string& id) {
  const auto found = all_between(html, "<section id='" + id + "'>", "</section>");
  return found.empty() ? "" : found.front();
}

inline std::string words_of(const std::string& html, const std::string& id) {
  std::string words;
  for (const std::string& text : all_between(section_of(html, id), ">", "<")) words += text;
  return words;
}

inline std::vector<nlohmann::json> charts_of(const std::string& html, const std::string& id) {
  std::vector<nlohmann::json> charts;
  for (const auto& text : all_between(section_of(html, id), "application/json'>", "</script>")) {
    charts.push_back(nlohmann::json::parse(text));
  }
  return charts;
}

}  // namespace hcasim::test
