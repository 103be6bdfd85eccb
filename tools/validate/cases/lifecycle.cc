// QPs and CQs that are reset, destroyed and made again.
#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

void reset_and_reuse(Hosts& hosts, ibv_qp_type type) {
  Link link{hosts, {.type = type, .depth = 8}};
  // Fewer than before, more than a lap, and with receives and completions left behind.
  for (const int count : {5, 2, 0, 75, 1, 3}) {
    for (int index = 0; index < count; ++index) link.run({IBV_WR_SEND, uneven(1 + index % 3)});
    if (count % 2 == 1) {
      link.responder->receives().post(3, {100});
      link.post({plain_send});
    }
    link.drain();
    if (count == 1) link.post({{.gather = {}}});
    link.reconnect();
    link.drain();
  }
  link.run(plain_send);
}

void reset_after_error(Hosts& hosts) {
  Link link{hosts};
  for (int round = 0; round < 3; ++round) {
    link.run(plain_send);
    link.responder->receives().post(4, {30});
    link.responder->move_to(IBV_QPS_ERR);
    link.responder->expect_receives_flushed();
    link.responder->receive_cq.take(round);
    link.reconnect();
    link.drain();
  }
  link.run(plain_send);
}

// Completions of a QP that goes lie among those of one that stays, at each place in the ring.
void clean_shared(Hosts& hosts, bool by_reset, bool one_cq) {
  Cq sends{hosts.client, 15};
  Cq others{hosts.client, 15};
  const Sharing shared{&sends, one_cq ? &sends : &others};
  Link stays{hosts, {}, shared};
  stays.run(plain_send);
  std::optional<Link> goes;
  for (int round = 0; round < 7; ++round) {
    if (!goes) goes.emplace(hosts, Shape{}, shared);
    for (int index = 0; index < 3; ++index) {
      for (Link* link : {&*goes, &stays}) {
        link->post({plain_send});
        link->turn_round();
        link->post({plain_send});
        link->turn_round();
      }
    }
    sends.take(round % 3);
    if (by_reset) {
      goes->reconnect();
    } else {
      goes.reset();
    }
    stays.run(plain_send);
  }
}

// With simulated clocks, the card is still at work while the provider tears the QP down.
void tear_down_busy(Hosts& hosts, bool by_reset) {
  Cq cq{hosts.client, 255};
  Link stays{hosts, {}, {&cq, &cq}};
  for (const std::uint32_t length : {8, 512, 4096}) {
    std::optional<Link> busy{std::in_place, hosts, Shape{.depth = 64}, Sharing{&cq, &cq}};
    busy->post(Works(64, {IBV_WR_RDMA_WRITE, {length}}));
    if (by_reset) {
      busy->requester->reset();
    } else {
      busy->requester->destroy();
    }
    cq.drain();
    busy.reset();
    stays.post({plain_write});
    cq.drain();
  }
}

// Queues take doorbell records from shared pages, and give them back in any order.
void many_queues(Hosts& hosts) {
  Cq shared{hosts.client, 1};
  std::vector<std::unique_ptr<Cq>> cqs;
  std::vector<std::unique_ptr<Endpoint>> qps;
  const auto add = [&] {
    cqs.push_back(std::make_unique<Cq>(hosts.client, 1));
    qps.push_back(
        std::make_unique<Endpoint>(hosts.client, Shape{.depth = 1}, Sharing{&shared, &shared}));
  };
  while (cqs.size() < 70) add();
  for (const std::size_t index : {30, 31, 29, 28, 32, 63, 0, 64}) {
    cqs[index].reset();
    qps[index + 1].reset();
    for (int more = 0; more < 3; ++more) add();
  }
  Link first{hosts};
  Link second{hosts};
  for (Link* link : {&first, &second, &first}) {
    link->run(plain_send);
    link->turn_round();
  }
}

// More than a page holds of either kind of record.
void record_pages(Hosts& hosts) {
  std::vector<std::unique_ptr<Cq>> cqs;
  std::vector<std::unique_ptr<Endpoint>> qps;
  while (cqs.size() < 520) cqs.push_back(std::make_unique<Cq>(hosts.client, 1));
  const Sharing shared{cqs.front().get(), cqs.front().get()};
  while (qps.size() < 1030) {
    qps.push_back(std::make_unique<Endpoint>(hosts.client, Shape{.depth = 1}, shared));
  }
  Link link{hosts};
  link.turn_round();
  link.run(plain_send);
}

// A provider may keep address vectors in pages of its own.
void many_paths(Hosts& hosts) {
  Link link{hosts, {.type = IBV_QPT_UD}};
  std::vector<Owned<ibv_ah>> paths(300);
  for (Owned<ibv_ah>& path : paths) path = hosts.client.make_path(hosts.server, false);
  // If one of these takes a live one's place, that one's datagrams gain a GRH.
  for (std::size_t index = 1; index < paths.size(); index += 2) paths[index].reset();
  for (std::size_t index = 1; index < paths.size(); index += 2) {
    paths[index] = hosts.client.make_path(hosts.server, true);
  }
  for (std::size_t index = 0; index < paths.size(); index += 2)
    link.run({.path = paths[index].get()});
}

}  // namespace

void add_lifecycle_cases(Catalogue& catalogue) {
  add_for_each_service(catalogue, "reset", "a QP is used again after RESET", reset_and_reuse);
  catalogue[catalogue.size() - 3].needs = needs::infiniband;
  catalogue.push_back(
      {"reset-flushed", "RESET with flushes not yet polled", reset_after_error, needs::infiniband});
  for (const bool by_reset : {false, true}) {
    const std::string verb = by_reset ? "reset" : "destroy";
    const unsigned needed = by_reset ? needs::infiniband : needs::nothing;
    catalogue.push_back({"clean-" + verb, "a QP's completions are removed from a shared CQ",
                         [=](Hosts& hosts) {
                           for (const bool one_cq : {true, false}) {
                             clean_shared(hosts, by_reset, one_cq);
                           }
                         },
                         needed});
    catalogue.push_back({"busy-" + verb, "the same while the card is still completing its work",
                         [=](Hosts& hosts) { tear_down_busy(hosts, by_reset); }, needed,
                         protocol::timed});
  }
  catalogue.push_back({"many-queues", "some ninety CQs and QPs come and go", many_queues});
  catalogue.push_back({"record-pages", "enough queues to fill pages with records", record_pages});
  catalogue.push_back(
      {"many-paths", "hundreds of address handles come and go", many_paths, needs::infiniband});
}

}  // namespace hcasim::validate
