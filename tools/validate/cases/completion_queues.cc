// CQs that are shared, armed, resized and polled in each way.
#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

void shared_cq(Hosts& hosts, Cq::Kind kind) {
  Cq near{hosts.client, 31, kind};
  Cq far{hosts.server, 31, kind};
  const auto link = [&] { return Link{hosts, {}, {&near, &near}, {&far, &far}}; };
  std::array<Link, 3> links{link(), link(), link()};
  for (std::size_t round = 0; round < 12; ++round) {
    for (const ibv_wr_opcode opcode : links[0].opcodes()) {
      for (Link& each : links) each.post({{opcode, {8}}});
    }
    links[0].drain(1 + round * round % 23);
    if (round % 2 == 1) links[1].turn_round();
  }
  Endpoint& stopped = *links[2].responder;
  stopped.receives().post(3, {30});
  stopped.move_to(IBV_QPS_ERR);
  stopped.expect_receives_flushed();
  links[0].run(plain_send);
}

void notification(Hosts& hosts) {
  Link link{hosts};
  Cq& cq = link.responder->receive_cq;
  // More rounds than a sequence number has values.
  for (int round = 0; round < 10; ++round) {
    const bool solicited_only = round % 3 == 1;
    cq.arm(solicited_only);
    cq.check_no_event();
    if (solicited_only) {
      link.run(plain_send);
      cq.check_no_event();
    }
    link.post(
        {{.flags = IBV_SEND_SIGNALED | (solicited_only ? unsigned{IBV_SEND_SOLICITED} : 0U)}});
    cq.await_event();
    link.drain();
    link.run(plain_send);
    cq.check_no_event();
  }
  cq.arm(true);
  cq.arm(false);
  link.run(plain_send);
  cq.await_event();
}

void rearm_solicited(Hosts& hosts) {
  Link link{hosts};
  Cq& cq = link.responder->receive_cq;
  for (const int arms : {2, 1, 1}) {
    for (int arm = 0; arm < arms; ++arm) cq.arm(true);
    link.run(plain_send);
    cq.check_no_event();
    link.run({.flags = IBV_SEND_SIGNALED | IBV_SEND_SOLICITED});
    cq.await_event();
  }
}

// After `consumed` completions and with `pending` not yet polled.
void resize_once(Hosts& hosts, std::size_t consumed, std::size_t pending, int from, int to) {
  Cq cq{hosts.client, from};
  Link link{hosts, {.depth = 32}, {.send_cq = &cq}};
  for (std::size_t index = 0; index < consumed; ++index) link.run(plain_write);
  if (pending > 0) link.post(Works(pending, plain_write));
  cq.resize(to);
  link.post({plain_write});
  link.drain();
  for (int index = 0; index < 2 * to; index += 4) {
    link.post(Works(4, plain_write));
    link.drain();
  }
}

void grow(Hosts& hosts) {
  for (const std::size_t consumed : {0, 5, 8, 10, 14, 16, 27}) {
    for (const std::size_t pending : {0, 5}) resize_once(hosts, consumed, pending, 7, 15);
  }
}

void shrink(Hosts& hosts) {
  for (const std::size_t consumed : {0, 6, 14, 16, 25}) resize_once(hosts, consumed, 4, 15, 7);
}

void resize_too_small(Hosts& hosts) {
  Cq cq{hosts.client, 31};
  Link link{hosts, {.depth = 32}, {.send_cq = &cq}};
  link.post(Works(12, plain_write));
  entering("ibv_resize_cq");
  if (ibv_resize_cq(cq.get(), 3) == 0 && cq.get()->cqe < 12) {
    fail(protocol::verb_failed, "ibv_resize_cq made a CQ smaller than what it holds");
  }
  link.drain();
  link.run(plain_write);
}

}  // namespace

void add_cq_cases(Catalogue& catalogue) {
  catalogue.push_back({"cq-shared", "three QPs on one CQ, polled in batches of many sizes",
                       [](Hosts& hosts) { shared_cq(hosts, Cq::Kind::classic); }});
  catalogue.push_back({"cq-extended", "the same through ibv_start_poll",
                       [](Hosts& hosts) { shared_cq(hosts, Cq::Kind::extended); },
                       needs::extended_cq});
  catalogue.push_back({"cq-notify", "arming, for any completion or a solicited one", notification});
  catalogue.push_back({"cq-rearm", "arming twice for a solicited completion", rearm_solicited});
  catalogue.push_back({"order-notify", "the order of stores for arming", notification,
                       needs::nothing, protocol::store_order});
  catalogue.push_back(
      {"cq-grow", "a CQ is doubled, at each part of a lap", grow, needs::infiniband});
  catalogue.push_back(
      {"cq-shrink", "a CQ is halved while it holds completions", shrink, needs::infiniband});
  catalogue.push_back(
      {"cq-too-small", "a resize to less than a CQ holds", resize_too_small, needs::infiniband});
}

}  // namespace hcasim::validate
