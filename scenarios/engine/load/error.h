#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/scenario_location.h"

namespace hcasim::scenarios {

// A scenario that cannot be run. what() is "file:line:column: cause". The cause's first line stands
// alone, and any others are indented by two spaces.
class LoadError : public std::runtime_error {
 public:
  LoadError(Location location, std::string cause);

  const Location& location() const { return location_; }
  const std::string& cause() const { return cause_; }

 private:
  Location location_;
  std::string cause_;
};

using Words = std::vector<std::string_view>;

// A user's text between quotes, shortened and kept to one line.
std::string quote(std::string_view text);

// The end of a message about a word that is not among the valid ones: "; did you mean 'x'?".
std::string suggest(std::string_view word, const Words& valid);

// The cause for a name that no preset has.
std::string no_such_device(std::string_view name);

}  // namespace hcasim::scenarios
