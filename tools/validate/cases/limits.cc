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

void use_shapes(Hosts& hosts, ibv_qp_type type, const Lengths& entry_counts,
                const Lengths& inline_sizes) {
  std::vector<Shape> shapes;
  for (const std::uint32_t entries : entry_counts) {
    shapes.push_back({.type = type, .depth = 2, .entries = entries});
  }
  for (const std::uint32_t bytes : inline_sizes) {
    shapes.push_back({.type = type, .depth = 2, .entries = 1, .inline_bytes = bytes});
  }
  for (const Shape& shape : shapes) {
    const bool is_modest = shape.entries <= 3 && shape.inline_bytes <= 48;
    if (!is_modest && !can_make(hosts.client, shape)) continue;
    Link link{hosts, shape};
    use_widest(link);
  }
}

void widest(Hosts& hosts, ibv_qp_type type) {
  use_shapes(hosts, type, {1, 2, 3, 5, 7, 13, 15}, {28, 48, 100, 220, 400});
}

void largest(Hosts& hosts, ibv_qp_type type) {
  const auto most = static_cast<std::uint32_t>(hosts.client.limits.max_sge);
  use_shapes(hosts, type, {most - most / 8, most - 1, most}, {460, 900});
}

// What ibv_query_qp reports must be as good as what ibv_create_qp did.
void queried(Hosts& hosts) {
  Link link{hosts, {.depth = 5, .entries = 2, .inline_bytes = 40}};
  ibv_qp_attr now{};
  ibv_qp_init_attr created{};
  must("ibv_query_qp",
       [&] { return ibv_query_qp(link.requester->qp(), &now, IBV_QP_CAP, &created); });
  link.post(Works(created.cap.max_send_wr, {IBV_WR_RDMA_WRITE, uneven(created.cap.max_send_sge)}));
  link.drain();
  link.run({IBV_WR_RDMA_WRITE, {created.cap.max_inline_data}, signalled_inline});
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
  add_for_each_service(catalogue, "largest", "the same for the largest QPs that can be made",
                       largest);
  catalogue.push_back({"queried", "the limits that ibv_query_qp reports", queried});
  add_for_each_service(catalogue, "deepest", "all the depth that a QP reports", deepest);
  catalogue.push_back({"cq-full", "all the entries that a CQ reports", fullest_cq});
}

}  // namespace hcasim::validate
