#pragma once

#include <string>

#include "scenarios/engine/load/value.h"

namespace hcasim::tools::baseline {

// Decoded YAML, and what it parses to.
struct Document {
  std::string text;
  scenarios::ValuePtr root;
};

// The text of `to`, with the comments and blank lines of `from`. Each stays above or beside its
// key. If that has gone, it goes above the next key that has not.
std::string with_comments(const Document& from, const Document& to);

}  // namespace hcasim::tools::baseline
