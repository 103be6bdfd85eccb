#pragma once

#include <cstdint>

#include "driver_shim/verbs/qp.h"
#include "models/mthca/chip.h"

// How libmthca lays out a queue. It does not tell the driver, which must follow the same rules.
namespace hcasim::mthca {

struct QpGeometry {
  // EINVAL if that is more than the chip can do.
  static verbs::Result<QpGeometry> of(Chip chip, hca::Service service, verbs::QpRole role,
                                      const verbs::QpCapacity& wanted);

  verbs::RingShape send;
  verbs::RingShape receive;
  verbs::QpCapacity capacity;  // all that the rings hold
};

// One buffer holds the receive queue and then the send queue, even if the QP uses an SRQ.
std::uint32_t send_offset(const verbs::QpSpec& spec);
std::uint64_t buffer_bytes(const verbs::QpSpec& spec);

// True if the chip can use a ring of that shape. Arbel counts in 16 bits, and wraps by masking.
bool can_follow(Chip chip, const verbs::RingShape& ring);

// With one slot that is never posted.
verbs::Result<verbs::RingShape> srq_shape(Chip chip, std::uint32_t requests, std::uint32_t sges);

}  // namespace hcasim::mthca
