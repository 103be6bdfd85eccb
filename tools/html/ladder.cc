// Ladder diagrams, as SVG: time runs down, and the lanes lie as the hardware does.
#include <algorithm>
#include <array>
#include <cmath>

#include "tools/html/palette.h"
#include "tools/html/sections.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::html {
namespace {

using scenarios::Ladder;
using scenarios::LadderSpan;

constexpr std::size_t most_ladder_groups = 4;
constexpr std::size_t most_spans = 400;
constexpr std::array<std::string_view, 7> lane_names{"CPU",  "PCIe", "card", "wire",
                                                     "card", "PCIe", "CPU"};
constexpr std::size_t wire_lane = 3;

// In pixels.
constexpr double panel_width = 272;  // as in report.css
constexpr double axis_width = 38;
constexpr double lane_width = 33;
constexpr double bar_width = 12;
constexpr double heading_height = 34;
constexpr double plot_height = 540;
constexpr double line_height = 10;
constexpr double letter_width = 5.4;
constexpr double least_labelled_height = 3;

std::size_t lane_of(const LadderSpan& span) {
  if (span.lane == "wire") return wire_lane;
  const std::size_t from_edge = span.lane == "cpu" ? 0 : span.lane == "pcie" ? 1 : 2;
  return span.side == 0 ? from_edge : lane_names.size() - 1 - from_edge;
}

double lane_x(std::size_t lane) {
  return axis_width + lane_width * (static_cast<double>(lane) + 0.5);
}

// Neighbours that would look the same are one.
std::vector<LadderSpan> joined(const std::vector<LadderSpan>& spans) {
  std::vector<LadderSpan> fewer;
  const auto look = [](const LadderSpan& span) {
    return std::tie(span.side, span.lane, span.part, span.label);
  };
  for (const LadderSpan& span : spans) {
    if (!fewer.empty() && look(fewer.back()) == look(span)) {
      fewer.back().end_us = span.end_us;
    } else {
      fewer.push_back(span);
    }
  }
  return fewer;
}

// One I/O. `longest_us` is the latency that fills the panel, and so sets its scale.
class LadderPanel {
 public:
  LadderPanel(const Ladder& ladder, double longest_us)
      : sides_{ladder.sides}, spans_{joined(ladder.spans)}, longest_us_{longest_us} {
    // What is dropped from so long a path is too thin to see.
    if (spans_.size() <= most_spans) return;
    const double latency_us = spans_.back().end_us;
    std::erase_if(spans_, [&](const LadderSpan& span) {
      return span.end_us < latency_us && span.end_us - span.begin_us < longest_us / most_spans;
    });
  }

  Html svg(const std::string& name) const {
    return markup(
        "<svg width='{}' height='{}' role='img' aria-label='One I/O: {}'>\n{}{}{}{}{}{}</svg>",
        panel_width, y_of(longest_us_) + 2 * line_height, name, time_axis(), lanes(), steps(),
        bars(), labels(), completion());
  }

 private:
  double y_of(double time_us) const { return heading_height + plot_height * time_us / longest_us_; }
  double height_of(const LadderSpan& span) const { return y_of(span.end_us) - y_of(span.begin_us); }

  Html time_axis() const {
    double step = std::pow(10, std::floor(std::log10(longest_us_)) - 1);
    for (const double factor : {2.0, 2.5, 2.0}) {
      if (longest_us_ / step > 11) step *= factor;
    }
    Html axis = markup("<text x='{}' y='{}' text-anchor='end'>µs</text>", axis_width - 4,
                       heading_height - 9);
    for (int tick = 0; tick * step <= longest_us_; ++tick) {
      const double y = y_of(tick * step);
      axis += markup(
          "<path class='grid' d='M{} {}H{}'/><text x='{}' y='{}' text-anchor='end'>{}</text>\n",
          axis_width, y, panel_width - 3, axis_width - 4, y + 3, fmt::format("{:g}", tick * step));
    }
    return axis;
  }

  Html lanes() const {
    Html all;
    for (std::size_t side = 0; side < std::min<std::size_t>(sides_.size(), 2); ++side) {
      all += markup("<text class='side' x='{}' y='{}' text-anchor='middle'>{}</text>",
                    lane_x(side == 0 ? 1 : 5), line_height + 3, sides_[side]);
    }
    for (std::size_t lane = 0; lane < lane_names.size(); ++lane) {
      all += markup(
          "<text x='{0}' y='{1}' text-anchor='middle'>{2}</text>"
          "<path class='lane' d='M{0} {3}v{4}'/>\n",
          lane_x(lane), heading_height - 9, lane_names[lane], heading_height, plot_height);
    }
    return all;
  }

  // The rungs, from each span to the next. Those that leave the wire have an arrow.
  Html steps() const {
    Html rungs;
    Html arrows;
    for (std::size_t index = 1; index < spans_.size(); ++index) {
      const std::size_t from = lane_of(spans_[index - 1]);
      const std::size_t to = lane_of(spans_[index]);
      const double y = y_of(spans_[index].begin_us);
      if (from != to) rungs += markup("M{} {}H{}", lane_x(from), y, lane_x(to));
      if (from != wire_lane || to == wire_lane) continue;
      const double back = to > from ? -1 : 1;
      arrows += markup("<path class='head' d='M{} {}l{} -3v6z'/>",
                       lane_x(to) + back * bar_width / 2, y, back * 7);
    }
    return markup("<path class='step' d='{}'/>{}\n", rungs, arrows);
  }

  Html bars() const {
    Html all;
    for (const LadderSpan& span : spans_) {
      all += markup(
          "<rect x='{}' y='{}' width='{}' height='{}' fill='{}'>"
          "<title>{} ({}): {} µs, from {} µs</title></rect>\n",
          lane_x(lane_of(span)) - bar_width / 2, y_of(span.begin_us), bar_width,
          std::max(height_of(span), 0.6), part_colour(span.part), span.label, span.part,
          rounded(span.end_us - span.begin_us), rounded(span.begin_us));
    }
    return all;
  }

  // Where labels would collide, key operations come first, and then the longer spans.
  Html labels() const {
    std::vector<LadderSpan> candidates = spans_;
    const auto is_key_work = [](const LadderSpan& span) {
      return span.part == "invalidation" || span.part == "registration";
    };
    std::ranges::stable_sort(candidates, std::greater{}, [&](const LadderSpan& span) {
      return std::pair{is_key_work(span), height_of(span)};
    });
    std::vector<double> taken;
    Html all;
    for (const LadderSpan& span : candidates) {
      const double y = y_of((span.begin_us + span.end_us) / 2);
      const auto is_near = [&](double other) { return std::abs(other - y) < line_height; };
      if (height_of(span) < least_labelled_height || std::ranges::any_of(taken, is_near)) continue;
      taken.push_back(y);
      all += label(span, y);
    }
    return all;
  }

  // No two spans overlap in time, so the whole width beside a bar is free.
  static Html label(const LadderSpan& span, double y) {
    const bool is_on_right = lane_of(span) <= wire_lane;
    const double x = lane_x(lane_of(span)) + (is_on_right ? 1 : -1) * (bar_width / 2 + 4);
    const double room = is_on_right ? panel_width - x : x - axis_width;
    return markup("<text class='label' x='{}' y='{}' text-anchor='{}'>{}</text>\n", x, y + 3.5,
                  is_on_right ? "start" : "end",
                  shorten(span.label, static_cast<std::size_t>(room / letter_width)));
  }

  Html completion() const {
    const double y = y_of(spans_.back().end_us);
    return markup(
        "<path class='done' d='M{} {}H{}'/>"
        "<text class='label' x='{}' y='{}' text-anchor='end'>complete at {} µs</text>\n",
        axis_width, y, panel_width - 3, panel_width - 3, y + line_height + 2,
        rounded(spans_.back().end_us));
  }

  std::vector<std::string> sides_;
  std::vector<LadderSpan> spans_;
  double longest_us_;
};

Html ladder_group(const SweepView& view, std::size_t group) {
  double longest_us = 0;
  for (const Row& row : view.rows()) {
    const Ladder& ladder = view.point(group + row.offset).ladder;
    if (!ladder.spans.empty()) longest_us = std::max(longest_us, ladder.spans.back().end_us);
  }
  if (longest_us <= 0) return {};
  Html panels;
  for (const Row& row : view.rows()) {
    const Ladder& ladder = view.point(group + row.offset).ladder;
    if (ladder.spans.empty()) continue;
    const std::string name = view.row_name(group, row);
    panels += markup("<figure class='ladder'><figcaption><b>{}</b></figcaption>{}</figure>\n", name,
                     LadderPanel{ladder, longest_us}.svg(name));
  }
  const std::string heading = view.group_name(group);
  return markup("<div class='group'>{}<div class='ladders'>\n{}</div></div>\n",
                heading.empty() ? Html{} : markup("<h3>{}</h3>", heading), panels);
}

}  // namespace

Html ladders(const SweepView& view) {
  Html groups;
  for (const std::size_t group : view.some_groups(most_ladder_groups)) {
    groups += ladder_group(view, group);
  }
  if (groups.empty()) return {};
  return aside(markup("The critical path of an I/O whose latency is near the median. Time runs "
                      "down, on one scale for all the panels under a heading. Point at a bar for "
                      "its times.")) +
         view.omissions(most_ladder_groups) + part_legend(view.parts()) + groups;
}

}  // namespace hcasim::tools::html
