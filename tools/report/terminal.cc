#include "tools/report/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <functional>
#include <map>

#include "tools/report/figures.h"
#include "tools/report/sweep_tables.h"
#include "tools/report/table.h"
#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace {

using scenarios::Metric;
using scenarios::PointResult;

constexpr std::size_t most_messages_shown = 20;
constexpr double bar_width = 40;

// A note or a failure, and the points that have it.
struct Message {
  std::string text;
  std::vector<std::size_t> points;
};

// `texts_of` gives a point's messages.
template <typename TextsOf>
std::vector<Message> gather(const Outcome& outcome, TextsOf texts_of) {
  std::vector<Message> messages;
  std::map<std::string, std::size_t> positions;
  for (std::size_t point = 0; point < outcome.points.size(); ++point) {
    for (const std::string& text : std::invoke(texts_of, outcome.points[point])) {
      const auto [found, is_new] = positions.emplace(text, messages.size());
      if (is_new) messages.push_back({text});
      messages[found->second].points.push_back(point);
    }
  }
  return messages;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string heading(const scenarios::Study& study) {
  std::string out = wrap(study.name());
  out += std::string(std::min(width_of(study.name()), page_width), '=') + '\n';
  if (!study.description().empty()) out += wrap(study.description());
  std::vector<std::string> fixed;
  for (const scenarios::Axis& axis : study.axes()) {
    if (axis.values.size() == 1) fixed.push_back(axis.path + "=" + to_string(*axis.values.front()));
  }
  if (!fixed.empty()) out += wrap(fmt::format("With {}", fmt::join(fixed, ", ")));
  return out;
}

std::string metric_list(const PointResult& point) {
  Table table{{{"", Align::left}, {""}}};
  for (const Metric& metric : point.metrics) {
    table.add_row({metric.name, format_metric(metric.name, metric.value)});
  }
  for (const scenarios::Negotiated& agreed : point.negotiated) {
    table.add_row({"negotiated " + agreed.setting, agreed.value});
  }
  return table.render();
}

std::string breakdown_bars(const PointResult& point) {
  double total = 0;
  for (const Metric& part : point.breakdown_us) total += part.value;
  if (total <= 0) return "";
  Table table{{{"", Align::left}, {""}, {""}, {"", Align::left}}};
  for (const Metric& part : point.breakdown_us) {
    const double share = std::clamp(part.value / total, 0.0, 1.0);
    table.add_row({part.name, format_decimal(part.value, 3), format_decimal(100 * share, 1) + "%",
                   std::string(std::lround(share * bar_width), '#')});
  }
  return table.render();
}

std::string section(std::string_view title, const std::string& body) {
  if (body.empty()) return "";
  return '\n' + (title.empty() ? "" : wrap(title) + '\n') + body;
}

constexpr std::string_view breakdown_title = "Where the mean latency goes, in us";

std::string single_point(const PointResult& point) {
  std::string notes;
  for (const std::string& note : point.notes) notes += wrap("Note: " + note, 6);
  return section("", metric_list(point)) + section(breakdown_title, breakdown_bars(point)) +
         section("", notes);
}

// A note that holds for only some points gets a number, which their rows carry.
std::string sweep(const Outcome& outcome) {
  std::vector<std::string> marks(outcome.points.size());
  std::string notes;
  std::size_t numbered = 0;
  for (const Message& note : gather(outcome, &PointResult::notes)) {
    if (note.points.size() == outcome.points.size()) {
      notes += wrap("Note: " + note.text, 6);
      continue;
    }
    const std::string mark = fmt::format("[{}]", ++numbered);
    for (const std::size_t point : note.points)
      marks[point] += (marks[point].empty() ? " " : "") + mark;
    notes += wrap(mark + " " + note.text, mark.size() + 1);
  }
  for (std::size_t point = 0; point < marks.size(); ++point) {
    if (!outcome.points[point].passed()) marks[point] += " FAILED";
  }
  const SweepTables tables{outcome, std::move(marks)};
  const std::string reference = tables.reference();
  return section(reference.empty() ? "" : "Results, and their change from " + reference,
                 tables.metrics()) +
         section(breakdown_title, tables.breakdown()) + section("", notes);
}

std::string message_text(const Outcome& outcome, const Message& message) {
  if (outcome.points.size() == 1) return wrap(message.text, 4);
  const std::size_t first = message.points.front();
  const std::size_t others = message.points.size() - 1;
  return wrap(fmt::format("Point {} ({}){}:", first, outcome.study.describe(first),
                          others > 0 ? " and " + counted(others, "other") : ""),
              4) +
         wrap("  " + boost::replace_all_copy(message.text, "\n", "\n  "), 4);
}

std::string message_list(const Outcome& outcome, const std::vector<Message>& all) {
  std::string out;
  for (std::size_t index = 0; index < std::min(all.size(), most_messages_shown); ++index) {
    out += '\n' + message_text(outcome, all[index]);
  }
  if (all.size() > most_messages_shown) {
    out += fmt::format("\n...and {} more, which --out writes to results.json.\n",
                       all.size() - most_messages_shown);
  }
  return out;
}

std::vector<std::string> finding_lines(const PointResult& point) {
  std::vector<std::string> lines;
  for (const checker::Finding& finding : point.findings) {
    lines.push_back(in_full(finding));
    lines.back().pop_back();
  }
  return lines;
}

std::string calibration(const Outcome& outcome) {
  std::string out;
  for (const Message& device : gather(outcome, &PointResult::uncalibrated)) {
    out += wrap(fmt::format("Note: The {} is uncalibrated. No timing of that card is published, so "
                            "its times and rates rest on assumed parameters.",
                            device.text),
                6);
  }
  return section("", out);
}

std::string verdict(const Outcome& outcome) {
  const std::size_t total = outcome.points.size();
  const std::size_t failed = total - std::ranges::count_if(outcome.points, &PointResult::passed);
  std::string line = fmt::format("{} {}", failed > 0 ? "FAILED" : "PASSED", outcome.study.source());
  if (total > 1) {
    line += fmt::format(" ({}{} points)", failed > 0 ? fmt::format("{} of ", failed) : "", total);
  }
  return '\n' + wrap(line);
}

}  // namespace

std::string terminal_report(const Outcome& outcome) {
  return heading(outcome.study) +
         (outcome.points.size() == 1 ? single_point(outcome.points.front()) : sweep(outcome)) +
         calibration(outcome) + message_list(outcome, gather(outcome, finding_lines)) +
         message_list(outcome, gather(outcome, &PointResult::failures)) + verdict(outcome);
}

std::string terminal_summary(std::size_t scenarios, const std::vector<std::string>& failed) {
  if (failed.empty()) return fmt::format("All {} scenarios passed.\n", scenarios);
  return fmt::format("{} of {} scenarios failed:\n  {}\n", failed.size(), scenarios,
                     fmt::join(failed, "\n  "));
}

}  // namespace hcasim::tools
