#include "scenarios/engine/load/system_file.h"

#include <fmt/format.h>

#include "scenarios/engine/load/read.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/load/yaml.h"

namespace hcasim::scenarios {
namespace {

Scenario parse_system(std::string_view bytes, const std::string& source) {
  const ValuePtr document = parse_yaml(decode_text(bytes, source), source);
  const Field root{"scenario", *document};
  check_sections(root);
  return read_system(root);
}

}  // namespace

Scenario load_system(const std::filesystem::path& file) {
  return parse_system(read_bytes(file), file.string());
}

Scenario two_cards(const presets::Preset& preset) {
  Scenario scenario =
      parse_system(fmt::format("nodes: {{{0}: {{device: {2}}}, {1}: {{device: {2}}}}}",
                               preset.device_name(0), preset.device_name(1), preset.name),
                   "--device");
  // A preset from a file has the name of its base.
  for (NodeSpec& node : scenario.nodes) {
    node.preset = &preset;
    node.config = preset.config();
  }
  return scenario;
}

}  // namespace hcasim::scenarios
