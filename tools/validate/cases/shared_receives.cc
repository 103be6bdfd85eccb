// SRQs, whose slots come back in any order.
#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

void srq_basics(Hosts& hosts, ibv_qp_type type) {
  for (const std::uint32_t entries : {1, 3, 4}) {
    Srq srq{hosts.server, 6, entries};
    Link link{hosts, {.type = type}, {}, {.srq = &srq}};
    const std::uint32_t most = srq.caps().max_sge;
    for (std::uint32_t round = 0; round < 20; ++round) {
      Lengths scatter = uneven(most - round % most);
      scatter.back() += 100;
      const std::size_t count = 1 + round % 3;
      srq.receives().post(count, scatter);
      link.post(Works(count, {round % 2 == 0 ? IBV_WR_SEND : IBV_WR_SEND_WITH_IMM}));
      link.drain();
    }
  }
}

// A slot is freed when its completion is polled, and here the later ones are polled first.
void srq_reorder(Hosts& hosts, std::size_t rounds) {
  Srq srq{hosts.server, 7, 2};
  const auto link = [&] { return Link{hosts, {}, {}, {.srq = &srq}}; };
  std::array<Link, 3> links{link(), link(), link()};
  for (std::size_t round = 0; round < rounds; ++round) {
    srq.receives().post(srq.caps().max_wr - srq.receives().size(), {12, 12});
    for (std::size_t index = 0; index < 3 + round % 5; ++index) {
      links.at((index + round) % 3).post({plain_send});
    }
    for (const std::size_t index : {2, 0, 1}) links.at(index).drain();
  }
}

void srq_full(Hosts& hosts) {
  for (const std::uint32_t depth : {7, 8}) {
    Srq srq{hosts.server, depth, 1};
    Link link{hosts, {}, {}, {.srq = &srq}};
    for (int lap = 0; lap < 3; ++lap) {
      srq.receives().post(srq.caps().max_wr, {30});
      constexpr std::size_t excess = 20;
      if (srq.receives().try_post(std::vector<Lengths>(excess, {30})) == excess) {
        fail(rule::caps, "an SRQ is never full");
      }
      while (srq.receives().size() > 0) link.run(plain_send);
    }
  }
}

void srq_refusal(Hosts& hosts) {
  Srq srq{hosts.server, 8, 1};
  Link link{hosts, {}, {}, {.srq = &srq}};
  for (std::size_t valid = 0; valid < 3; ++valid) {
    std::vector<Lengths> list(valid, {30});
    list.insert(list.end(), {uneven(srq.caps().max_sge + 1), {30}});
    if (srq.receives().try_post(list) != valid) {
      fail(rule::post_result, "a post to an SRQ did not stop at a request with too many entries");
    }
    link.post(Works(valid + 2, plain_send));
    link.drain();
  }
}

void srq_long_lists(Hosts& hosts) {
  // Two, for an even number and an odd one.
  std::array<Srq, 2> srqs{Srq{hosts.server, 300, 1}, Srq{hosts.server, 300, 1}};
  for (Srq& srq : srqs) {
    Link link{hosts, {.depth = 300, .entries = 1}, {}, {.srq = &srq}};
    for (const std::size_t length : {256, 255, 257}) {
      srq.receives().post(length, {8});
      Works works(length, {IBV_WR_SEND, {8}, 0});
      works.back().flags = IBV_SEND_SIGNALED;
      link.post(works);
      link.drain(length);
    }
  }
}

void srq_counter_wrap(Hosts& hosts) {
  constexpr std::uint32_t batch = 250;
  Srq srq{hosts.server, batch, 1};
  Link link{hosts, {.type = IBV_QPT_UD, .depth = batch, .entries = 1}, {}, {.srq = &srq}};
  Works works(batch, {IBV_WR_SEND, {}, 0});
  works.back().flags = IBV_SEND_SIGNALED;
  for (std::uint32_t round = 0; round < (1 << 16) / batch + 2; ++round) {
    srq.receives().post(batch, {link.header_bytes()});
    link.post(works);
    link.drain(batch);
  }
}

// A QP goes with sends and receives unpolled. The SRQ gets back the receives' slots, and no others.
void srq_clean(Hosts& hosts, bool by_reset) {
  Srq srq{hosts.server, 7, 1};
  Cq cq{hosts.server, 63};
  const Sharing shared{&cq, &cq, &srq};
  Link stays{hosts, {}, {}, shared};
  for (std::size_t round = 0; round < 4; ++round) {
    std::optional<Link> goes{std::in_place, hosts, Shape{}, Sharing{}, shared};
    srq.receives().post(srq.caps().max_wr, {30});
    goes->post(Works(1 + round, plain_send));
    stays.post({plain_send});
    goes->turn_round();
    goes->post(Works(1 + round, plain_write));
    if (by_reset) {
      goes->reconnect();
    } else {
      goes.reset();
    }
    stays.drain();
    srq.receives().post(srq.caps().max_wr - srq.receives().size(), {30});
    while (srq.receives().size() > 0) stays.run(plain_send);
  }
}

}  // namespace

void add_srq_cases(Catalogue& catalogue) {
  const auto add = [&](const char* name, const char* summary, std::function<void(Hosts&)> run) {
    catalogue.push_back({name, summary, std::move(run), needs::srq});
  };
  add("srq-rc", "laps of an SRQ, with each count of entries",
      [](Hosts& hosts) { srq_basics(hosts, IBV_QPT_RC); });
  add("srq-ud", "the same for datagrams", [](Hosts& hosts) { srq_basics(hosts, IBV_QPT_UD); });
  add("srq-reorder", "slots are freed out of order", [](Hosts& hosts) { srq_reorder(hosts, 20); });
  add("srq-full", "posts to a full SRQ, and after", srq_full);
  add("srq-refuse", "too many entries, among good requests", srq_refusal);
  add("srq-lists", "lists of 255, 256 and 257", srq_long_lists);
  add("counter-wrap-srq", "more than 65,536 receives in an SRQ", srq_counter_wrap);
  add("srq-destroy", "a QP is destroyed with completions unpolled",
      [](Hosts& hosts) { srq_clean(hosts, false); });
  add("srq-reset", "a QP is reset with completions unpolled",
      [](Hosts& hosts) { srq_clean(hosts, true); });
  add("order-srq", "the order of stores for an SRQ", [](Hosts& hosts) { srq_reorder(hosts, 3); });
  catalogue.back().mode = protocol::store_order;
}

}  // namespace hcasim::validate
