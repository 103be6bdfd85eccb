#include "tests/tools/schema/validator.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace hcasim::test {
namespace {

namespace fs = std::filesystem;

// Each starts once, since that takes longer than a hundred scenarios. Programs of these names from
// elsewhere take other options.
constexpr const char* validator_commands = R"(
  schema=$PWD/scenarios/scenario.schema.json
  cd "$SCHEMA_TEST_FOLDER" &&
  /usr/bin/yq -c . *.yaml >lines && split -l 1 -d -a 4 lines json &&
  /usr/bin/jsonschema $(printf ' -i %s' json*) -F '{file_name} {error.json_path}: {error.message}
' "$schema" 2>errors
  [ $? -le 1 ] && [ -e errors ])";

class ValidatorFolder {
 public:
  ValidatorFolder() { fs::create_directory(path); }
  ~ValidatorFolder() { fs::remove_all(path); }

  const fs::path path = fs::temp_directory_path() / fmt::format("hcasim-schema-{}", getpid());
};

}  // namespace

std::vector<std::string> validate(const std::vector<std::string>& texts) {
  const ValidatorFolder folder;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    std::ofstream{folder.path / fmt::format("{:04}.yaml", index)} << texts[index];
  }
  setenv("SCHEMA_TEST_FOLDER", folder.path.c_str(), 1);
  if (std::system(validator_commands) != 0 ||
      !fs::exists(folder.path / fmt::format("json{:04}", texts.size() - 1))) {
    throw std::runtime_error{"yq or jsonschema failed: are yq and python3-jsonschema installed?"};
  }

  std::vector<std::string> verdicts(texts.size(), "accepted");
  std::ifstream errors{folder.path / "errors"};
  for (std::string line; std::getline(errors, line);) {
    if (!line.starts_with("json")) throw std::runtime_error{"jsonschema says: " + line};
    verdicts.at(std::stoul(line.substr(4))) = line;
  }
  return verdicts;
}

}  // namespace hcasim::test
