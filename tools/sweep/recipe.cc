#include "tools/sweep/recipe.h"

#include <algorithm>
#include <filesystem>

namespace hcasim::tools {
namespace {

// A scenario's file name is in its messages, and may be its name.
bool is_same_scenario(const Recipe::File& a, const Recipe::File& b) {
  return a.folder == b.folder &&
         std::filesystem::path{a.path}.filename() == std::filesystem::path{b.path}.filename();
}

std::optional<std::string> find_changed_file(const std::vector<Recipe::File>& a,
                                             const std::vector<Recipe::File>& b) {
  const auto changed = std::ranges::mismatch(a, b, {}, &Recipe::File::bytes, &Recipe::File::bytes);
  if (changed.in1 != a.end()) return changed.in1->path;
  if (changed.in2 != b.end()) return changed.in2->path;
  return std::nullopt;
}

std::optional<std::string> find_changed_option(const Recipe& a, const Recipe& b) {
  constexpr auto text = &Recipe::Assignment::text;
  if (!std::ranges::equal(a.assignments, b.assignments, {}, text, text)) return "--set or --seed";
  if (a.every_cycle != b.every_cycle) return "--every-cycle";
  if (a.no_check != b.no_check) return "--no-check";
  if (a.pcap != b.pcap) return "--pcap";
  if (a.vcd != b.vcd) return "--vcd";
  if (a.timeline != b.timeline) return "--timeline";
  if (a.trace_window != b.trace_window) return "--trace-window";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_difference(const Recipe& a, const Recipe& b) {
  if (a.build != b.build) return "the build of hcasim";
  if (!std::ranges::equal(a.scenarios, b.scenarios, is_same_scenario)) {
    return "the list of scenarios";
  }
  if (const auto file = find_changed_file(a.scenarios, b.scenarios)) return "the scenario " + *file;
  if (const auto option = find_changed_option(a, b)) return "the option " + *option;
  if (const auto file = find_changed_file(a.presets, b.presets)) return "the preset " + *file;
  return std::nullopt;
}

}  // namespace hcasim::tools
