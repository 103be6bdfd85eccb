#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hcasim::tools {

// Everything that decides the results of a run, and enough to report on them without its files.
struct Recipe {
  struct File {
    std::string path;  // as it was named, which may differ from one machine to the next
    std::string bytes;
    std::string folder;  // of a scenario: for its results, relative to --out
  };

  struct Assignment {
    std::string text;    // KEY=VALUE
    std::string option;  // what messages call it
  };

  std::string build;
  std::vector<File> scenarios;
  std::vector<File> presets;
  std::vector<Assignment> assignments;
  bool every_cycle = false;
  bool no_check = false;
  bool pcap = false;
  bool vcd = false;
  bool timeline = false;
  std::string trace_window;  // empty for all time
};

// What could make the results of two runs differ, such as "the scenario s.yaml". Where their files
// lay does not count.
std::optional<std::string> find_difference(const Recipe& a, const Recipe& b);

}  // namespace hcasim::tools
