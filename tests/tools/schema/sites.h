#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/engine/grammar/form.h"

namespace hcasim::test {

namespace grammar = scenarios::grammar;

// A good scenario, with a place in it where one form of the grammar stands.
struct Site {
  std::string text() const;
  std::string with(const std::string& key, const std::string& value) const;
  std::string without(const std::string& key) const;

  grammar::Form form;
  std::string before;
  std::map<std::string, std::string> entries;  // the fewest that will do
  std::string after;
};

// One for each form of a scenario. It throws if it has no sample of a form or of a needed key.
const std::vector<Site>& all_sites();

// What the loader says of a scenario, or "accepted". One without work is taken as hcasim exec
// would.
std::string verdict_on(const std::string& text);

}  // namespace hcasim::test
