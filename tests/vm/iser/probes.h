#pragma once

#include <array>
#include <cstdint>

// The I/Os for which Linux's work requests are compared with the workload's.
namespace hcasim::test::iser {

struct Probe {
  bool writes;
  std::uint32_t bytes;
};

// A read of a length that nothing else uses. It shows where a session's probes begin.
constexpr Probe marker{.writes = false, .bytes = 7 * 512};

// Each is made twice and the second is compared, since an I/O may invalidate the key of the last.
constexpr std::array probes{
    Probe{false, 512},        // part of a page
    Probe{false, 4096},       // one page, which is registered only under always_register
    Probe{false, 16 * 4096},  // as many SGEs as pages
    Probe{false, 64 * 4096},  // more pages than one RDMA Write has SGEs
    Probe{true, 512},         // all immediate, and not registered
    Probe{true, 4096},        // likewise
    Probe{true, 2 * 4096},    // all immediate, and registered but not advertised
    Probe{true, 3 * 4096},    // the least that needs an RDMA Read
    Probe{true, 64 * 4096}};  // more pages than one RDMA Read has SGEs

}  // namespace hcasim::test::iser
