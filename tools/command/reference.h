// The two commands for looking things up.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/base/status.h"

namespace hcasim::tools {

// `hcasim explain`. With no rule it lists them all.
ExitStatus explain_command(const std::optional<std::string>& rule);

struct DecodeArguments {
  std::string device;
  std::string kind;
  std::vector<std::string> hex;  // or standard input
  std::string service = "rc";
  std::string words = "guess";
};

// `hcasim decode`
ExitStatus decode_command(const DecodeArguments& arguments);

}  // namespace hcasim::tools
