#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hcasim::scenarios {
struct Scenario;
struct Value;
}  // namespace hcasim::scenarios

namespace hcasim::embed {

// The hardware to simulate: what a scenario's `seed`, `nodes`, `fabric` and `faults` say.
//
// It is checked as a whole when it is used. Mistakes throw std::runtime_error, which names the
// place and the cause.
class Setup {
 public:
  // No nodes yet, and the default fabric.
  Setup();
  // Passes over the file's workload, script, sweep and expectations.
  static Setup from_file(const std::filesystem::path& scenario);

  // The device is a preset's name or file. The first node gets LID 1, the next LID 2.
  Setup& add_node(std::string_view name, std::string_view device);
  // As `hcasim run --set KEY=VALUE`: set("nodes.server.pcie", "gen2x8"). The value is YAML.
  Setup& set(std::string_view key, std::string_view value);

  // In order, with each group's members.
  std::vector<std::string> node_names() const;

 private:
  friend scenarios::Scenario scenario_of(const Setup& setup);

  std::shared_ptr<const scenarios::Value> document_;
};

}  // namespace hcasim::embed
