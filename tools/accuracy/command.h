#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/base/status.h"

namespace hcasim::tools::accuracy {

struct Arguments {
  std::filesystem::path root;  // the top of the source tree
  std::vector<std::string> prefixes;
  std::vector<std::string> uses;
  std::vector<std::string> assignments;
  unsigned jobs = 1;
  bool check = false;
  bool record = false;
  bool scenarios = false;
};

ExitStatus accuracy_command(const Arguments& arguments);

}  // namespace hcasim::tools::accuracy
