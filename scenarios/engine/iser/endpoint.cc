#include "scenarios/engine/iser/endpoint.h"

#include <fmt/format.h>

#include "scenarios/engine/system.h"

namespace hcasim::scenarios::iser {
namespace {

constexpr std::uint32_t login_in = 0;
constexpr std::uint32_t login_out = 1;

verbs::QpConfig qp_config(verbs::Cq& cq, const Endpoint::Shape& shape) {
  return {.send_cq = &cq,
          .capacity = {.send_requests = shape.send_requests,
                       .receive_requests = shape.receive_buffers + 1,
                       .send_sges = shape.send_sges},
          .role = verbs::QpRole::privileged,
          .blueflame = false,
          .access = hca::Access::remote_read | hca::Access::remote_write};
}

}  // namespace

Endpoint::Endpoint(verbs::Context& context, verbs::Cq& cq, const Shape& shape, Observers observers)
    : qp_{context.create_qp(qp_config(cq, shape))},
      observers_{observers},
      login_{context, 2, max_login_bytes},
      received_{context, shape.receive_buffers, shape.receive_bytes} {
  observers.breakdown.add_send_queue(qp_.next_work(), qp_.capacity().send_requests);
  require(qp_.post_receive({.id = login_id, .local = {login_.sge(login_in)}}), "post a receive");
  for (std::uint32_t buffer = 0; buffer < shape.receive_buffers; ++buffer) post_receive(buffer);
}

// A provider may round the send queue up to a power of two.
std::uint32_t Endpoint::max_completions(const Shape& shape) {
  return 2 * shape.send_requests + shape.receive_buffers + 1;
}

void Endpoint::send_login(ConstBytes pdu) {
  require(qp_.post_send({.id = login_id, .local = {login_.write(login_out, pdu)}}), "post a login");
}

std::vector<std::uint8_t> Endpoint::received_login(const verbs::Completion& completion) const {
  std::vector<std::uint8_t> pdu(completion.length);
  login_.read(login_in, pdu);
  return pdu;
}

Headers Endpoint::received_headers(const verbs::Completion& completion) const {
  if (completion.length < headers_bytes) {
    throw Failure{fmt::format("a message of {} bytes is too short for a PDU", completion.length)};
  }
  Headers headers{};
  received_.read(static_cast<std::uint32_t>(completion.id), headers);
  return headers;
}

void Endpoint::post_receive(std::uint32_t buffer) {
  require(qp_.post_receive({.id = buffer, .local = {received_.sge(buffer)}}), "post a receive");
}

void Endpoint::post(const Chain& chain) {
  observers_.posts.emit({qp_.lid(), chain.requests()});
  require(qp_.post_sends(chain.requests()), "post to the send queue");
}

void Endpoint::post(const Chain& chain, Trail& trail, sim::Leg last_leg) {
  const auto count = static_cast<std::uint32_t>(chain.requests().size());
  for (std::uint32_t i = 0; i < count; ++i) {
    observers_.breakdown.follow(trail, qp_.next_work(i),
                                i + 1 == count ? last_leg : sim::Leg::execution);
  }
  post(chain);
}

}  // namespace hcasim::scenarios::iser
