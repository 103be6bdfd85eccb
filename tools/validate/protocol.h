// What the cases program tells `hcasim validate`: lines on standard output, with tabs between
// fields.
#pragma once

#include <string_view>

#include "tools/base/case_rules.h"

namespace hcasim::validate::protocol {

constexpr std::string_view program_name = "hcasim-cases";
constexpr std::string_view list_option = "--list";

// The first field of a line, and the fields that follow it.
constexpr std::string_view provider = "@provider";  // the library's path
constexpr std::string_view listed = "@case";        // name, mode, summary
constexpr std::string_view lacking = "@lacking";    // name
constexpr std::string_view finding = "@finding";    // rule, message
constexpr std::string_view done = "@done";          // requests posted, completions polled

// How a case is to be hosted.
constexpr std::string_view plain = "plain";
constexpr std::string_view timed = "timed";
constexpr std::string_view store_order = "store-order";
constexpr std::string_view lost_writes = "lost-writes";  // timed, and every RDMA Write is lost

}  // namespace hcasim::validate::protocol
