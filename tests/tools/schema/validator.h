#pragma once

#include <string>
#include <vector>

namespace hcasim::test {

// What Debian's jsonschema says of each YAML text, once yq has made it JSON: its errors against the
// committed schema, or "accepted". It throws if either program cannot do its job.
std::vector<std::string> validate(const std::vector<std::string>& texts);

}  // namespace hcasim::test
