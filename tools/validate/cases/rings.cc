// Rings and counters that wrap, and lists too long for one doorbell.
#include <thread>

#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

void ring_wrap(Hosts& hosts, ibv_qp_type type) {
  for (const std::uint32_t depth : {5, 8}) {
    Cq sends{hosts.client, 8};
    Cq receives{hosts.server, 8};
    Link link{
        hosts, {.type = type, .depth = depth}, {.send_cq = &sends}, {.receive_cq = &receives}};
    for (std::uint32_t round = 0; round < 80; ++round) {
      Works works;
      for (std::uint32_t index = 0; index <= round % 5; ++index) {
        Work& work = works.emplace_back(Work{IBV_WR_SEND, uneven(1 + (round + index) % 3)});
        work.scatter = uneven(1 + (round / 2 + index) % 3);
        work.scatter->back() += 100;
        if (index < round % 5 && round % 2 == 0) work.flags = 0;
      }
      link.post(works);
      link.drain(1 + round % 4);
    }
  }
}

// A CQE and a doorbell have 16 bits of a position, and the provider's own counters have more.
void counter_wrap(Hosts& hosts) {
  constexpr std::uint32_t batch = 250;
  Link link{hosts, {.type = IBV_QPT_UC, .depth = batch, .entries = 1, .inline_bytes = 16}};
  Works works(batch, {IBV_WR_RDMA_WRITE, {}, 0});
  works.back().flags = IBV_SEND_SIGNALED;
  for (std::uint32_t round = 0; round < (1 << 16) / batch; ++round) {
    link.post(works);
    link.requester->send_cq.drain();
  }
  // The wrap itself is crossed in short posts, and then the queue must still take its full depth.
  for (std::uint32_t round = 0; round < 20; ++round) {
    link.post({{IBV_WR_SEND, {8}, IBV_SEND_INLINE}});
    link.post({{IBV_WR_SEND, {8}, 0}, plain_write});
    link.drain();
  }
  link.post(works);
  link.drain();
}

// Flushing is the quickest way through an RQ.
void receive_counter_wrap(Hosts& hosts) {
  constexpr std::uint32_t batch = 250;
  Link link{hosts, {.type = IBV_QPT_UC, .depth = batch, .entries = 1}};
  Endpoint& end = *link.responder;
  end.move_to(IBV_QPS_ERR);
  for (std::uint32_t round = 0; round < (1 << 16) / batch + 2; ++round) {
    end.receives().post(batch, {1});
    end.expect_receives_flushed();
    end.receive_cq.drain(batch);
  }
}

void long_lists(Hosts& hosts, std::uint32_t length) {
  // Two, for an even QP number and an odd one: a count can spill into that.
  const Shape shape{.depth = length + 1, .entries = 1};
  std::array<Link, 2> links{Link{hosts, shape}, Link{hosts, shape}};
  for (Link& link : links) {
    link.responder->receives().post(length, {8});
    Works works(length, {IBV_WR_SEND, {8}, 0});
    // Each batch's doorbell describes its own first request.
    for (std::size_t index = 254; index < length; index += 2) works[index].gather = {};
    works.back().flags = IBV_SEND_SIGNALED;
    link.post(works);
    link.drain(length);
    link.run(plain_send);
  }
}

void store_order(Hosts& hosts, ibv_qp_type type) {
  const auto most = static_cast<std::uint32_t>(std::min(hosts.client.limits.max_sge, 12));
  Link link{hosts, {.type = type, .depth = 4, .entries = most}};
  for (const ibv_wr_opcode opcode : link.opcodes()) {
    for (const std::uint32_t count : {1U, 4U, most}) {
      Work work{opcode, uneven(std::min(count, link.most_entries(opcode)))};
      if (work.is_atomic()) work.gather = {8};
      work.scatter = uneven(std::min(count, most));
      work.scatter->back() += link.header_bytes() + work.length();
      link.post(Works(count == 4 ? 2 : 1, work));
      link.drain();
    }
  }
}

// The card is still fetching, working, or just going idle when the next post comes.
void post_while_busy(Hosts& hosts) {
  using std::chrono::nanoseconds;
  Link link{hosts};
  for (nanoseconds gap{0}; gap < std::chrono::microseconds{20}; gap = 2 * gap + nanoseconds{50}) {
    for (int post = 0; post < 8; ++post) {
      link.post({plain_write});
      std::this_thread::sleep_for(gap);
    }
    link.drain();
  }
}

}  // namespace

void add_ring_cases(Catalogue& catalogue) {
  add_for_each_service(catalogue, "ring-wrap", "many laps of small queues and CQs", ring_wrap);
  catalogue.push_back(
      {"counter-wrap-send", "more than 65,536 sends", counter_wrap, needs::infiniband});
  catalogue.push_back({"counter-wrap-receive", "more than 65,536 receives", receive_counter_wrap,
                       needs::infiniband});
  for (const std::uint32_t length : {255, 256, 257, 513}) {
    catalogue.push_back({fmt::format("list-{}", length), "that many sends or receives in one post",
                         [=](Hosts& hosts) { long_lists(hosts, length); }});
  }
  catalogue.push_back({"busy-post", "posts at many intervals, while the card is at work",
                       post_while_busy, needs::nothing, protocol::timed});
  add_for_each_service(catalogue, "order", "the order of stores for every opcode", store_order);
  for (auto each = catalogue.end() - 3; each != catalogue.end(); ++each) {
    each->mode = protocol::store_order;
  }
}

}  // namespace hcasim::validate
