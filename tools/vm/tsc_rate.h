#pragma once

#include <cstdint>

namespace hcasim::tools::vm {

// The rate of the host's time-stamp counter, which QEMU gives to the guest as its own. Measuring
// it takes 20 ms. Throws ExecError on a host that is not x86-64.
std::uint64_t measure_tsc_khz();

}  // namespace hcasim::tools::vm
