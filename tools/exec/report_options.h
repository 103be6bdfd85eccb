#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hcasim::tools {

// What `exec` and `vm` are to say of a program's run.
struct ReportOptions {
  std::optional<std::string> out;
  bool pcap = false;  // only with `out`
  bool quiet = false;
  bool strict = false;             // a finding that is not allowed fails the run
  std::vector<std::string> allow;  // names of rules
};

}  // namespace hcasim::tools
