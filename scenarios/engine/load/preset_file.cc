#include "scenarios/engine/load/preset_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/load/yaml.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

namespace fs = std::filesystem;
using presets::Origin;
using presets::Preset;
using presets::Setting;

// A preset, and what its views point into.
struct StoredPreset {
  ValuePtr document;
  std::string title;
  std::vector<Setting> settings;
  Preset preset;
};

std::deque<StoredPreset>& stored_presets() {
  static std::deque<StoredPreset> store;
  return store;
}

// Before anything else, since a later format may have other keys.
void check_preset_format(const Field& root) {
  if (!root.is(Value::Kind::map) || !root[preset_marker]) {
    root.fail_at_key(fmt::format("this is not a preset file: it lacks the line '{}: {}'",
                                 preset_marker, preset_format));
  }
  const Field marker = root[preset_marker];
  if (const auto format = marker.count<unsigned>(1); format > preset_format) {
    marker.fail(
        fmt::format("format {} is newer than this hcasim, which reads format {}: upgrade it",
                    format, preset_format));
  }
}

std::string_view checked_value(const Field& field, const presets::Parameter& parameter) {
  field.parse_with(parameter.set);
  return field.word();
}

// Of a value that the parameter takes. Empty for a choice, since those have no order.
std::optional<std::uint64_t> magnitude(std::string_view value,
                                       const presets::Parameter& parameter) {
  if (parameter.unit.empty()) return std::nullopt;
  if (parameter.unit == "time") return static_cast<std::uint64_t>(sim::parse_time(value).count());
  try {
    return sim::parse_count(value);
  } catch (const sim::BadValue&) {
    return sim::parse_size(value);
  }
}

void read_plausible_range(const Field& range, const presets::Parameter& parameter,
                          Setting& setting) {
  const std::vector<Field> ends = range.items();
  if (ends.size() != 2) range.fail("give the two ends, as in [4, 32]");
  setting.low = checked_value(ends[0], parameter);
  setting.high = checked_value(ends[1], parameter);
  const auto low = magnitude(setting.low, parameter);
  const auto high = magnitude(setting.high, parameter);
  if (low > high) {
    range.fail(fmt::format("give the low end first, as in [{}, {}]", setting.high, setting.low));
  }
  if (const auto value = magnitude(setting.value, parameter); value < low || value > high) {
    range.fail(fmt::format("the value, {}, is not between {} and {}", setting.value, setting.low,
                           setting.high));
  }
}

// A bare value is an assumed one.
Setting read_setting(const Field& entry, const presets::Parameter& parameter) {
  if (!entry.is(Value::Kind::map)) {
    const std::string_view value = checked_value(entry, parameter);
    return presets::assumed(entry.key(), value, value, value);
  }
  entry.allow(grammar::preset_setting().key_names());
  Setting setting{.parameter = entry.key(),
                  .value = checked_value(entry["value"], parameter),
                  .origin = entry["origin"] ? entry["origin"].choice<Origin>() : Origin::assumed};
  if (setting.origin == Origin::assumed) setting.low = setting.high = setting.value;
  if (const Field range = entry["range"]) read_plausible_range(range, parameter, setting);
  if (const Field basis = entry["basis"]) setting.basis = basis.text();
  return setting;
}

// What the file leaves out stays as in the base, such as a parameter that is newer than the file.
std::vector<Setting> read_settings(const Field& section, const Preset& base) {
  std::vector<Setting> settings{base.settings.begin(), base.settings.end()};
  Words known;
  for (const Setting& setting : settings) known.push_back(setting.parameter);
  section.value();

  presets::NodeConfig config = base.config();
  const std::vector<presets::Parameter> parameters = presets::parameters_of(config);
  for (const presets::Parameter& parameter : parameters) {
    const Field entry = section[parameter.name];
    if (!entry || std::ranges::count(known, parameter.name) > 0) continue;
    entry.fail_at_key(fmt::format("the {} does not support the parameter {}: it has no such part",
                                  base.name, parameter.name));
  }
  section.allow(known);
  for (const Field& entry : section.entries()) {
    *std::ranges::find(settings, entry.key(), &Setting::parameter) =
        read_setting(entry, *std::ranges::find(parameters, entry.key(), &presets::Parameter::name));
    if (config.card.memory_extensions && !base.abilities.memory_extensions) {
      entry.fail(
          fmt::format("the {} does not support the memory management extensions", base.name));
    }
  }
  return settings;
}

struct LoadedPresets {
  using Key = std::pair<fs::path, fs::path>;  // the file, and how it was named
  static Key key_of(const fs::path& file) { return {fs::absolute(file), file}; }

  std::map<Key, const Preset*> presets;
  std::vector<PresetFile> files;
};

LoadedPresets& loaded_presets() {
  static LoadedPresets loaded;
  return loaded;
}

bool is_loaded(const fs::path& file) {
  return loaded_presets().presets.contains(LoadedPresets::key_of(file));
}

// Each point of a sweep asks again, and must get the same.
const Preset& load_preset(const fs::path& file) {
  if (!is_loaded(file)) supply_preset_file({file.string(), read_bytes(file)});
  return *loaded_presets().presets.at(LoadedPresets::key_of(file));
}

bool is_present(const fs::path& file) {
  std::error_code left_to_the_reader;
  return fs::exists(file, left_to_the_reader);
}

bool looks_like_path(std::string_view name) { return name.find_first_of("./") != name.npos; }

}  // namespace

const Preset& parse_preset(std::string_view bytes, const std::string& source) {
  const ValuePtr document = parse_yaml(decode_text(bytes, source), source);
  const Field root{"preset", *document};
  check_preset_format(root);
  root.allow(grammar::preset_file().key_names());
  const Preset* base = presets::find_preset(root["base"].word());
  if (base == nullptr) root["base"].fail(no_such_device(root["base"].word()));

  StoredPreset& stored = stored_presets().emplace_back(
      StoredPreset{document, fmt::format("{}, with the values of {}", base->title, source),
                   read_settings(root["parameters"], *base), *base});
  stored.preset.title = stored.title;
  stored.preset.settings = stored.settings;
  if (root["residuals"]) stored.preset.uncalibrated = false;
  return stored.preset;
}

const Preset& read_device(const Field& device) {
  const std::string& name = device.word();
  if (const Preset* preset = presets::find_preset(name)) return *preset;
  // A value from the command line has no line, and is relative to the working directory.
  const Place& place = device.value().place;
  const fs::path file =
      place.line == 0 ? fs::path{name} : fs::path{*place.source}.parent_path() / name;
  if (is_loaded(file) || is_present(file)) return load_preset(file);
  if (!looks_like_path(name)) device.fail(no_such_device(name));
  device.fail(fmt::format("there is no preset file {}; the path is relative to {}", file.string(),
                          place.line == 0 ? "the working directory" : "this file"));
}

const Preset* find_device(const std::string& name) {
  if (const Preset* preset = presets::find_preset(name)) return preset;
  return looks_like_path(name) || is_present(name) ? &load_preset(name) : nullptr;
}

fs::path file_of(const Preset& preset) {
  for (const StoredPreset& stored : stored_presets()) {
    if (&stored.preset == &preset) return *stored.document->place.source;
  }
  return {};
}

const std::vector<PresetFile>& preset_files_read() { return loaded_presets().files; }

void supply_preset_file(const PresetFile& file) {
  const Preset& preset = parse_preset(file.bytes, file.path);
  loaded_presets().presets[LoadedPresets::key_of(file.path)] = &preset;
  loaded_presets().files.push_back(file);
}

bool is_preset_file(const fs::path& file) {
  std::string text;
  try {
    text = decode_text(read_bytes(file), file.string());
    return text.find(preset_marker) != std::string::npos &&
           parse_yaml(text, file.string())->find(preset_marker) != nullptr;
  } catch (const LoadError&) {
    // One that has been damaged is still no scenario.
    return ("\n" + text).find(fmt::format("\n{}:", preset_marker)) != std::string::npos;
  }
}

}  // namespace hcasim::scenarios
