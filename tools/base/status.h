#pragma once

#include <stdexcept>

namespace hcasim::tools {

// `hcasim exec` has its program's status instead.
enum class ExitStatus { passed = 0, failed = 1, bad_input = 2 };

// The command line asks for something that cannot be done.
class UsageError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace hcasim::tools
