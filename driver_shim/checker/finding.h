#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "driver_shim/checker/descriptor.h"
#include "driver_shim/checker/rules.h"

namespace hcasim::checker {

// One rule that a provider has broken in one way. All but the count is of the first time.
struct Finding {
  bool operator==(const Finding&) const = default;

  Rule rule{};
  std::string message;
  std::string node;
  std::optional<std::uint32_t> qp;
  std::optional<std::uint32_t> srq;
  std::optional<std::uint32_t> wqe;  // its slot in the queue
  std::int64_t cycle = 0;            // of the node's card, since power-on
  std::uint64_t count = 1;
  std::optional<std::uint32_t> cq;
  std::string expected;
  Fields fields;  // of the descriptor. Their roles are not kept
  std::string caller;
};

// One line, which begins with the rule's name and a colon.
std::string to_string(const Finding& finding);
// That line, then what was expected, the caller and the descriptor. It ends with a newline.
std::string in_full(const Finding& finding);

}  // namespace hcasim::checker
