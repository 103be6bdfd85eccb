#pragma once

// The run of `hcasim exec` that this process belongs to.

#include <array>
#include <climits>
#include <string_view>

#include "driver_shim/hosting/protocol.h"

namespace hcasim::hosting::preload {

using Path = std::array<char, PATH_MAX>;

// Its private folder. Empty outside a run, and then every hook passes its call on.
std::string_view run_folder();
inline bool is_hosted() { return !run_folder().empty(); }

const protocol::Status& run_status();

bool binds_to_loopback();
bool is_under_valgrind();

enum class Capture {
  trap,  // Each store faults. This sees every one, in order.
  wrap,  // Pages are read back after each verb. This needs no signals, which debuggers take.
};

// Chosen at the first call.
Capture capture();

}  // namespace hcasim::hosting::preload
