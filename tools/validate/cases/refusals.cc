// A request that is refused must leave no trace.
#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

// No queue of 16 is rounded up this far.
constexpr std::size_t beyond_any_rounding = 600;

void expect_accepted(std::size_t accepted, std::size_t valid, const char* fault) {
  if (accepted == valid) return;
  fail(rule::post_result,
       accepted > valid ? fmt::format("a request with {} was accepted", fault)
                        : fmt::format("bad_wr is a valid request, before one with {}", fault));
}

// The bad request comes alone, then after one good one, and then after two.
void refuse_send(Link& link, const Work& bad, const char* fault) {
  const bool can_inline = link.requester->caps().max_inline_data >= 8;
  const Work good{IBV_WR_SEND, {8}, can_inline ? signalled_inline : plain_send.flags};
  link.responder->receives().post(12, {1100});
  link.run(good);
  for (std::size_t valid = 0; valid < 3; ++valid) {
    Works works(valid, good);
    works.insert(works.end(), {bad, good});
    expect_accepted(link.try_post(works), valid, fault);
    link.drain();
    link.post({good, plain_send});
    link.drain();
  }
}

void too_many_entries(Hosts& hosts, ibv_qp_type type) {
  Link link{hosts, {.type = type}};
  refuse_send(link, {IBV_WR_SEND, uneven(link.requester->caps().max_send_sge + 1)},
              "too many entries");
}

void too_much_inline(Hosts& hosts, ibv_qp_type type) {
  Link link{hosts, {.type = type, .inline_bytes = 48}};
  const std::uint32_t most = link.requester->caps().max_inline_data;
  // These have the longest headers, so the least room to spare.
  const ibv_wr_opcode opcode = type == IBV_QPT_UD ? IBV_WR_SEND : IBV_WR_RDMA_WRITE;
  refuse_send(link, {opcode, {most - 8, 9}, signalled_inline}, "too much inline data");
}

// The first entry fits, so a provider that copies as it counts has begun to write.
void inline_overflow(Hosts& hosts) {
  Link link{hosts, {.inline_bytes = 200}};
  const std::uint32_t most = link.requester->caps().max_inline_data;
  refuse_send(link, {IBV_WR_SEND, {most - 8, 100}, signalled_inline}, "too much inline data");
}

// A provider may refuse this flag or pass it on. The request before it must not suffer.
void checksum_offload(Hosts& hosts) {
  Link link{hosts, {.type = IBV_QPT_UD, .inline_bytes = 48}};
  const Work good{IBV_WR_SEND, {8}, signalled_inline};
  link.responder->receives().post(4, {100});
  link.try_post({good, {.flags = IBV_SEND_SIGNALED | IBV_SEND_IP_CSUM}});
  link.drain();
  link.run(good);
}

void unknown_opcode(Hosts& hosts) {
  Link link{hosts};
  refuse_send(link, {IBV_WR_DRIVER1}, "an opcode that the card lacks");
}

void too_many_scatter_entries(Hosts& hosts) {
  Link link{hosts};
  const Lengths bad = uneven(link.responder->caps().max_recv_sge + 1);
  link.run(plain_send);
  for (std::size_t valid = 0; valid < 3; ++valid) {
    std::vector<Lengths> list(valid, {30});
    list.insert(list.end(), {bad, {30}});
    expect_accepted(link.responder->receives().try_post(list), valid, "too many entries");
    link.post(Works(valid + 2, plain_send));
    link.drain();
  }
}

// A send holds its slot until it is polled. Gives how many more the queue took.
std::size_t fill_send_queue(Link& link, const Work& work) {
  std::size_t accepted = 0;
  while (link.try_post({work}) == 1) {
    if (++accepted > beyond_any_rounding) fail(rule::post_result, "a send queue is never full");
  }
  return accepted;
}

void full_send_queue(Hosts& hosts) {
  Cq cq{hosts.client, 2 * beyond_any_rounding};
  Link link{hosts, {}, {.send_cq = &cq}};
  const Work wide{IBV_WR_RDMA_WRITE, uneven(3)};
  // Where descriptors have two sizes, a wide one meets each amount of room, at each alignment.
  for (std::size_t narrow = 0; narrow < 4; ++narrow) {
    if (narrow > 0) link.post(Works(narrow, plain_write));
    const std::size_t accepted = narrow + fill_send_queue(link, wide);
    if (accepted < link.requester->caps().max_send_wr) {
      note(rule::caps, fmt::format("a send queue of {} was full after {} requests",
                                   link.requester->caps().max_send_wr, accepted));
    }
    fill_send_queue(link, plain_write);
    link.requester->send_cq.take(1);
    link.try_post({wide, wide, wide});
    link.drain();

    fill_send_queue(link, plain_write);
    link.requester->send_cq.take(1);
    link.try_post({wide});
    link.drain();
    link.run(wide);
  }
  link.try_post(Works(beyond_any_rounding, plain_write));
  link.drain();
  link.run(plain_send);
}

void full_receive_queue(Hosts& hosts) {
  Link link{hosts};
  Receives& receives = link.responder->receives();
  for (int lap = 0; lap < 3; ++lap) {
    receives.post(link.responder->caps().max_recv_wr - 1, {30});
    receives.try_post(std::vector<Lengths>(beyond_any_rounding, {30}));
    expect_accepted(receives.try_post({{30}}), 0, "no room in its queue");
    while (receives.size() > 0) link.run(plain_send);
    link.run(plain_send);
  }
}

}  // namespace

void add_refusal_cases(Catalogue& catalogue) {
  add_for_each_service(catalogue, "refuse-entries", "too many entries, among good requests",
                       too_many_entries);
  add_for_each_service(catalogue, "refuse-inline", "too much inline data, among good requests",
                       too_much_inline);
  catalogue.push_back({"refuse-inline-late", "inline data whose second entry is too much",
                       inline_overflow, needs::infiniband});
  catalogue.push_back({"refuse-checksum", "IBV_SEND_IP_CSUM, after a good request",
                       checksum_offload, needs::infiniband});
  catalogue.push_back({"refuse-opcode", "an unknown opcode, among good requests", unknown_opcode});
  catalogue.push_back({"refuse-receive", "too many scatter entries", too_many_scatter_entries});
  catalogue.push_back({"full-sq", "posts to a full send queue, and after", full_send_queue});
  catalogue.push_back({"full-rq", "posts to a full receive queue, and after", full_receive_queue});
}

}  // namespace hcasim::validate
