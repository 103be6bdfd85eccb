#pragma once

#include <cstdint>
#include <vector>

#include "scenarios/engine/iser/breakdown.h"
#include "scenarios/engine/iser/buffers.h"
#include "scenarios/engine/iser/chain.h"
#include "scenarios/engine/iser/iser.h"
#include "scenarios/engine/iser/pdu.h"

namespace hcasim::scenarios::iser {

// Those who watch both ends.
struct Observers {
  Breakdown& breakdown;
  const sim::Probe<ChainPosted>& posts;
};

// One end of a connection: a QP like the kernel's, and the buffers in which PDUs arrive.
class Endpoint {
 public:
  struct Shape {
    std::uint32_t send_requests;
    std::uint32_t send_sges;
    std::uint32_t receive_buffers;
    std::uint32_t receive_bytes;
  };

  // The id of the first receive, which is for the login, and of the login's send.
  // The id of any other receive is the index of its buffer.
  static constexpr std::uint64_t login_id = ~std::uint64_t{0};

  // Every receive is posted.
  Endpoint(verbs::Context& context, verbs::Cq& cq, const Shape& shape, Observers observers);
  static std::uint32_t max_completions(const Shape& shape);

  verbs::Qp& qp() const { return qp_; }

  void send_login(ConstBytes pdu);
  std::vector<std::uint8_t> received_login(const verbs::Completion& completion) const;

  const PduBuffers& received() const { return received_; }
  // Throws Failure if the message is too short to have them.
  Headers received_headers(const verbs::Completion& completion) const;
  void post_receive(std::uint32_t buffer);

  // For requests that no I/O waits for.
  void post(const Chain& chain);
  // The I/O waits for each request to take effect, and for the last as far as `last_leg`.
  void post(const Chain& chain, Trail& trail, sim::Leg last_leg);

 private:
  verbs::Qp& qp_;
  Observers observers_;
  PduBuffers login_;
  PduBuffers received_;
};

}  // namespace hcasim::scenarios::iser
