#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "models/presets/preset.h"
#include "scenarios/engine/grammar/preset_format.h"
#include "scenarios/engine/load/field.h"

// A preset file holds a built-in device with other values for its parameters. It loads as a preset
// with that device's name, and lasts as long as the process. docs/calibrate.md has the format.
namespace hcasim::scenarios {

// These throw LoadError. Messages call the bytes `source`.
const presets::Preset& parse_preset(std::string_view bytes, const std::string& source);
// A built-in device or a preset file, whose path is relative to the scenario that names it.
const presets::Preset& read_device(const Field& device);

// The same for a name on the command line. Null if it is neither a device nor a file.
const presets::Preset* find_device(const std::string& name);

// The file that a preset came from. Empty for a built-in one.
std::filesystem::path file_of(const presets::Preset& preset);

struct PresetFile {
  std::string path;  // as it was named
  std::string bytes;
};

// The files that devices have named so far, in the order in which they first did.
const std::vector<PresetFile>& preset_files_read();
// From now on the path stands for these bytes, whatever is on the disk. Throws LoadError.
void supply_preset_file(const PresetFile& file);

// False of a file that cannot be read.
bool is_preset_file(const std::filesystem::path& file);

}  // namespace hcasim::scenarios
