#pragma once

#include <string_view>

// What only a case of `hcasim validate` can notice. Everything else goes under a rule of the
// checker.
namespace hcasim::validate::protocol {

constexpr std::string_view crash = "provider-crash";
constexpr std::string_view hang = "provider-hang";
constexpr std::string_view data_wrong = "data-wrong";
constexpr std::string_view status_unexpected = "status-unexpected";
constexpr std::string_view verb_failed = "verb-failed";

}  // namespace hcasim::validate::protocol
