#include "tools/html/palette.h"

#include <array>

namespace hcasim::tools::html {
namespace {

// Okabe and Ito's, with grey for their yellow, which is too pale for a line.
constexpr std::array<std::string_view, series_colours> line_colours{
    "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#56b4e9", "#000000", "#999999"};
constexpr std::array<std::string_view, 4> markers{"rect", "triangle", "rectRot", "circle"};

struct PartStyle {
  std::string_view part;
  std::string_view colour;
  std::string_view meaning;
};

// Paul Tol's muted scheme. Key operations and their stalls are warm.
constexpr std::array<PartStyle, 9> part_styles{{
    {"host_cpu", "#332288", "The initiator's software: posts, polls and interrupts"},
    {"pcie", "#88ccee", "Doorbells and DMA"},
    {"registration", "#ddcc77", "Making the I/O's key valid"},
    {"invalidation", "#cc6677", "Ending the key's life"},
    {"ordering_stall", "#882255", "A send queue held until earlier requests have finished"},
    {"queueing", "#cccccc", "Waiting behind other work"},
    {"card", "#44aa99", "The cards' pipelines"},
    {"wire", "#117733", "Links and switches"},
    {"target", "#999933", "The target's software and storage"},
}};

PartStyle style_of(std::string_view part) {
  for (const PartStyle& style : part_styles) {
    if (style.part == part) return style;
  }
  return {part, "#aa4499", ""};
}

}  // namespace

std::string_view series_colour(std::size_t index) { return line_colours[index % series_colours]; }

std::string_view series_marker(std::size_t index) { return markers[index % markers.size()]; }

std::string_view part_colour(std::string_view part) { return style_of(part).colour; }

Html swatch(std::string_view colour) {
  return markup("<span class='swatch' style='background:{}'></span>", colour);
}

Html part_legend(const std::vector<std::string>& parts) {
  Html items;
  for (const std::string& part : parts) {
    items +=
        markup("<li title='{}'>{}{}</li>", style_of(part).meaning, swatch(part_colour(part)), part);
  }
  return markup("<ul class='legend'>{}</ul>\n", items);
}

}  // namespace hcasim::tools::html
