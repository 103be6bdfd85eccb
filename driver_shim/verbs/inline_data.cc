#include "driver_shim/verbs/inline_data.h"

#include <algorithm>

namespace hcasim::verbs {

Errno check_inline(const SendRequest& request, std::uint32_t room, host::Host& host) {
  if (hca::is_read_or_atomic(request.opcode)) return Errno::einval;
  if (total_length(request.local) > room) return Errno::enomem;
  const auto is_mapped = [&host](std::uint64_t address) {
    return host.memory().is_mapped(
        host::SimulatedAddressSpace::translate(host::VirtualAddress{address}));
  };
  // Inline data is shorter than a page, so its two ends tell.
  const auto is_readable = [&](const Sge& sge) {
    return sge.length == 0 || (is_mapped(sge.address) && is_mapped(sge.address + sge.length - 1));
  };
  return std::ranges::all_of(request.local, is_readable) ? Errno::ok : Errno::efault;
}

}  // namespace hcasim::verbs
