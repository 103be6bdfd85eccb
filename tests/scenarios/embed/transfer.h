#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "driver_shim/verbs/context.h"
#include "scenarios/embed/setup.h"

namespace hcasim::embed {

inline Setup pair_of(std::string_view device) {
  return Setup{}.add_node("a", device).add_node("b", device);
}

// One end of a send.
struct End {
  End(verbs::Context& opened, std::uint32_t bytes)
      : context{opened},
        region{context.make_region(bytes)},
        cq{context.create_cq(16)},
        qp{context.create_qp({.send_cq = &cq})} {}

  std::vector<std::uint8_t> pattern() const {
    std::vector<std::uint8_t> bytes(region.length);
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      bytes[at] = static_cast<std::uint8_t>(1 + at % 251);
    }
    return bytes;
  }

  void post_receive() {
    verbs::require(qp.post_receive({.local = {region.whole()}}), "post a receive");
  }

  void send() {
    context.memory().write(region.address, pattern());
    verbs::require(qp.post_send({.local = {region.whole()}}), "post a send");
  }

  void await(verbs::WaitMode mode) {
    if (cq.wait(mode)->status != verbs::Status::success) throw std::runtime_error{"it failed"};
  }

  bool holds_pattern() const {
    std::vector<std::uint8_t> bytes(region.length);
    context.memory().read(region.address, bytes);
    return bytes == pattern();
  }

  verbs::Context& context;
  verbs::Region region;
  verbs::Cq& cq;
  verbs::Qp& qp;
};

}  // namespace hcasim::embed
