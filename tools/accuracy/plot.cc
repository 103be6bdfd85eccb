#include "tools/accuracy/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "scenarios/engine/load/error.h"
#include "sim/units.h"
#include "tools/accuracy/errors.h"
#include "tools/accuracy/scale.h"

namespace hcasim::tools::accuracy {
namespace {

constexpr int panel_width = 420;
constexpr int panel_height = 290;
constexpr int panels_across = 2;
constexpr int key_height = 26;
// The edges of the area inside a panel's axes.
constexpr double left_edge = 50;
constexpr double right_edge = panel_width - 20;
constexpr double top_edge = 52;
constexpr double bottom_edge = panel_height - 46;

// Each colour has a contrast of about 4 to 1, or more, against both white and near-black.
constexpr std::string_view ink = "#737c87";

struct Pen {
  std::string_view colour;
  std::string_view marker;  // a path around the origin
};

constexpr std::string_view circle = "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0z";
constexpr auto pens = std::to_array<Pen>({{"#2f7de1", circle},
                                          {"#cc6511", "m0-4.6 4.6 4.6-4.6 4.6-4.6-4.6z"},
                                          {"#22914a", "m0-4.4 4.2 7.4h-8.4z"}});

struct Sample {
  double x = 0;
  double marked = 0;  // the published figure, or the error
  double drawn = 0;   // the simulated figure, or the error
  Use use = Use::fit;
};

std::vector<Sample> samples_of(const Series& series, Ordinate ordinate) {
  std::vector<Sample> samples;
  for (const Row& row : series.rows) {
    if (!row.simulated) continue;
    const auto x = static_cast<double>(sim::parse_size(row.at));
    if (x == 0) continue;  // It has no place on a logarithmic axis.
    if (ordinate == Ordinate::error) {
      samples.push_back({x, error_of(row), error_of(row), row.use});
    } else {
      samples.push_back({x, row.published, *row.simulated, row.use});
    }
  }
  return samples;
}

std::string label(double x, double y, std::string_view text, std::string_view attributes = {}) {
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string{letter};
  }
  return fmt::format("<text x='{:.1f}' y='{:.1f}'{}{}>{}</text>\n", x, y,
                     attributes.empty() ? "" : " ", attributes, escaped);
}

std::string marker(double x, double y, const Pen& pen, Use use) {
  return fmt::format("<path d='M{:.1f} {:.1f}{}' stroke='{}' stroke-width='1.3' fill='{}'/>\n", x,
                     y, pen.marker, pen.colour, use == Use::fit ? pen.colour : "none");
}

std::string rule(double x1, double y1, double x2, double y2, double opacity) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}' opacity='{}'/>\n", x1, y1,
                     x2, y2, ink, opacity);
}

class PanelPainter {
 public:
  PanelPainter(const Panel& panel, const Catalogue& catalogue) : panel_{panel} {
    for (const Curve& curve : panel.curves) {
      const Series& series = catalogue.series_named(curve.series);
      curves_.push_back(samples_of(series, panel.ordinate));
      unit_ = panel.ordinate == Ordinate::error ? Unit::percent : series.unit;
    }
    choose_scales();
  }

  std::string paint() const {
    std::string svg = heading() + axes();
    for (std::size_t index = 0; index < curves_.size(); ++index) svg += curve(index);
    return svg;
  }

 private:
  void choose_scales() {
    std::vector<double> xs;
    std::vector<double> ys;
    for (const std::vector<Sample>& samples : curves_) {
      for (const Sample& sample : samples) {
        xs.push_back(sample.x);
        ys.insert(ys.end(), {sample.marked, sample.drawn});
      }
    }
    if (xs.empty()) {
      throw std::runtime_error{"no simulated row to plot in " + scenarios::quote(panel_.title)};
    }
    const auto [x_low, x_high] = std::ranges::minmax(xs);
    const auto [y_low, y_high] = std::ranges::minmax(ys);
    x_ = panel_.abscissa.starts_with("bytes") ? Scale::sizes(x_low, x_high)
                                              : Scale::decades(x_low, x_high);
    y_ = panel_.ordinate == Ordinate::log ? Scale::decades(y_low, y_high)
                                          : Scale::linear(y_low, y_high);
  }

  double x_of(double value) const {
    return left_edge + x_.fraction(value) * (right_edge - left_edge);
  }
  double y_of(double value) const {
    return bottom_edge - y_.fraction(value) * (bottom_edge - top_edge);
  }
  static const Pen& pen_of(std::size_t index) { return pens.at(index % pens.size()); }

  std::string heading() const {
    std::string svg = label(left_edge, 18, fmt::format("{}, {}", panel_.title, sim::name_of(unit_)),
                            "font-size='14' font-weight='bold'");
    double x = left_edge + 5;
    for (std::size_t index = 0; index < curves_.size(); ++index) {
      const std::string& name = panel_.curves[index].label;
      svg += marker(x, 34, pen_of(index), Use::fit) + label(x + 9, 38, name);
      x += 32 + 7 * static_cast<double>(name.size());
    }
    return svg;
  }

  std::string axes() const {
    std::string svg;
    for (const Tick& tick : y_.ticks) {
      const double y = y_of(tick.value);
      svg += rule(left_edge, y, right_edge, y, tick.value == 0 ? 0.9 : 0.25);
      svg += label(left_edge - 6, y + 4, tick.label, "text-anchor='end'");
    }
    for (const Tick& tick : x_.ticks) {
      const double x = x_of(tick.value);
      svg += rule(x, top_edge, x, bottom_edge, 0.25);
      svg += label(x, bottom_edge + 17, tick.label, "text-anchor='middle'");
    }
    return svg + label((left_edge + right_edge) / 2, bottom_edge + 34, panel_.abscissa,
                       "text-anchor='middle'");
  }

  std::string curve(std::size_t index) const {
    std::vector<std::string> points;
    std::string markers;
    for (const Sample& sample : curves_[index]) {
      points.push_back(fmt::format("{:.1f},{:.1f}", x_of(sample.x), y_of(sample.drawn)));
      markers += marker(x_of(sample.x), y_of(sample.marked), pen_of(index), sample.use);
    }
    // Errors are dotted, so that a solid line is always a simulated figure.
    const bool is_dotted = panel_.ordinate == Ordinate::error;
    return fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='1.5'{}/>\n{}",
                       fmt::join(points, " "), pen_of(index).colour,
                       is_dotted ? " stroke-dasharray='1 3'" : "", markers);
  }

  const Panel& panel_;
  std::vector<std::vector<Sample>> curves_;
  Unit unit_ = Unit::us;
  Scale x_;
  Scale y_;
};

std::string paint_key(double y) {
  const Pen pen{ink, circle};
  return rule(left_edge, y, left_edge + 22, y, 1) + label(left_edge + 28, y + 4, "simulated") +
         marker(left_edge + 118, y, pen, Use::fit) +
         label(left_edge + 128, y + 4, "published, fit") +
         marker(left_edge + 240, y, pen, Use::check) +
         label(left_edge + 250, y + 4, "published, held out");
}

}  // namespace

std::string draw(const Plot& plot, const Catalogue& catalogue) {
  const int count = static_cast<int>(plot.panels.size());
  const int height = (count + panels_across - 1) / panels_across * panel_height;
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12' fill='{2}'>\n",
      panels_across * panel_width, height + key_height, ink);
  for (int index = 0; index < count; ++index) {
    svg += fmt::format("<g transform='translate({} {})'>\n{}</g>\n",
                       index % panels_across * panel_width, index / panels_across * panel_height,
                       PanelPainter{plot.panels[index], catalogue}.paint());
  }
  return svg + paint_key(height + 10) + "</svg>\n";
}

}  // namespace hcasim::tools::accuracy
