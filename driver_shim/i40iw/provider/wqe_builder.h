#pragma once

#include <array>
#include <cstdint>

#include "driver_shim/i40iw/driver/pble_pool.h"
#include "driver_shim/verbs/work.h"
#include "models/i40iw/layouts/wqe.h"

// Work requests as bytes, less the valid bit. The caller has checked that they fit.
namespace hcasim::i40iw::provider {

struct Wqe {
  ConstBytes used() const { return ConstBytes{bytes}.first(std::size_t{quanta} * quantum_bytes); }
  WqeHeader header() const { return WqeHeader::from(bytes); }

  std::array<std::uint8_t, max_send_quanta * quantum_bytes> bytes{};
  std::uint32_t quanta = 1;
};

// `pages` is for a fast registration, and `memory` for inline data.
Wqe build_send(const verbs::SendRequest& request, const driver::Pbl& pages,
               const host::SimulatedAddressSpace& memory);
Wqe build_receive(const verbs::ReceiveRequest& request);
Wqe build_padding();

}  // namespace hcasim::i40iw::provider
