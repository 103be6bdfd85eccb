#pragma once

#include "driver_shim/checker/mlx4/ring.h"

// The rules on the order of a provider's stores, loads and barriers. An empty trace breaks none.
namespace hcasim::mlx4::inspection {

// Each chunk's first word follows the chunk, the owner bit follows the WQE, and a doorbell follows
// the owner bit. `wqe` is what the post left at `address`.
std::optional<Flaw> judge_send_order(const verbs::Trace& trace, host::VirtualAddress address,
                                     ConstBytes wqe);

// The doorbell record follows the WQEs.
std::optional<Flaw> judge_receive_order(const verbs::Trace& trace, const Ring& ring,
                                        host::VirtualAddress record);

// The doorbell follows the arm record.
std::optional<Flaw> judge_arm_order(const verbs::Trace& trace, host::VirtualAddress record);

// A barrier follows a CQE's owner bit, and comes before the rest is read.
std::optional<Flaw> judge_poll_order(const verbs::Poll& poll, const Ring& ring);

}  // namespace hcasim::mlx4::inspection
