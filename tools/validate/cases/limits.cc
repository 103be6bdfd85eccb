// Whatever the provider says that a queue can take is used in full.
#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

// A provider may refuse a shape. What it accepts, it must honour.
bool can_make(Host& host, const Shape& shape) {
  const Cq cq{host, 1};
  ibv_qp_init_attr wanted{
      .send_cq = cq.get(),
      .recv_cq = cq.get(),
      .cap = {shape.depth, shape.depth, shape.entries, shape.entries, shape.inline_bytes},
      .qp_type = shape.type};
  entering("ibv_create_qp");
  ibv_qp* const qp = ibv_create_qp(host.pd(), &wanted);
  if (qp != nullptr) must("ibv_destroy_qp", [&] { return ibv_destroy_qp(qp); });
  return qp != nullptr;
}

void use_widest(Link& link) {
  const ibv_qp_cap caps = link.requester->caps();
  for (const ibv_wr_opcode opcode : link.opcodes()) {
    Work work{opcode, uneven(link.most_entries(opcode))};
    if (work.has_immediate()) continue;
    if (work.is_atomic()) work.gather = {8};
    work.scatter = uneven(link.responder->caps().max_recv_sge);
    work.scatter->back() += link.header_bytes() + work.length();
    // The second shows whether the first has spilt into the next slot.
    link.post({work, work});
    link.drain();
    if (caps.max_inline_data == 0 || !(work.is_send() || work.is_write())) continue;
    const Work full{opcode, {std::min(caps.max_inline_data, Endpoint::mtu)}, signalled_inline};
    link.post({full, full});
    link.drain();
  }
}

void widest(Hosts& hosts, ibv_qp_type type) {
  const auto most = static_cast<std::uint32_t>(hosts.client.limits.max_sge);
  std::vector<Shape> shapes;
  for (const std::uint32_t entries : {1U, 2U, 3U, 5U, 7U, 13U, 15U, most - 4, most - 2, most}) {
    if (entries <= most) shapes.push_back({.type = type, .depth = 2, .entries = entries});
  }
  for (const std::uint32_t bytes : {28, 48, 100, 220, 460, 900}) {
    shapes.push_back({.type = type, .depth = 2, .entries = 1, .inline_bytes = bytes});
  }
  for (const Shape& shape : shapes) {
    const bool is_modest = shape.entries <= 3 && shape.inline_bytes <= 48;
    if (!is_modest && !can_make(hosts.client, shape)) continue;
    Link link{hosts, shape};
    use_widest(link);
  }
}

void deepest(Hosts& hosts, ibv_qp_type type) {
  for (const std::uint32_t depth : {1, 2, 3, 15, 16, 31, 33, 100}) {
    Link link{hosts, {.type = type, .depth = depth}};
    const std::uint32_t receives = link.responder->caps().max_recv_wr;
    const std::uint32_t sends = link.requester->caps().max_send_wr;
    link.responder->receives().post(receives, {100});
    Works works(std::min(sends, receives), {IBV_WR_SEND, uneven(3)});
    if (type != IBV_QPT_UD) works.resize(sends, {IBV_WR_RDMA_WRITE, uneven(3)});
    link.post(works);
    link.drain();
  }
}

void fullest_cq(Hosts& hosts) {
  for (const int entries : {1, 7, 8, 64}) {
    Cq cq{hosts.client, entries};
    const auto capacity = static_cast<std::uint32_t>(cq.get()->cqe);
    Link link{hosts, {.depth = capacity}, {.send_cq = &cq}};
    for (int lap = 0; lap < 3; ++lap) {
      link.post(Works(capacity, plain_write));
      link.drain(capacity);
    }
  }
}

}  // namespace

void add_limit_cases(Catalogue& catalogue) {
  add_for_each_service(catalogue, "widest", "all the entries and inline bytes that a QP reports",
                       widest);
  add_for_each_service(catalogue, "deepest", "all the depth that a QP reports", deepest);
  catalogue.push_back({"cq-full", "all the entries that a CQ reports", fullest_cq});
}

}  // namespace hcasim::validate
