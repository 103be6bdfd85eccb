// One call that rings a doorbell many times, and calls that ring one on some cards only.
#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

constexpr std::uint32_t list_length = 600;  // Over twice what an InfiniHost's doorbell can count.

// Receive number N takes the server's byte N.
struct ReceiveList {
  explicit ReceiveList(const Host& host) {
    for (std::uint32_t i = 0; i < list_length; ++i) {
      entries[i] = entries_of({host.at(i, 1)}).front();
      requests[i] = {.wr_id = i,
                     .next = i + 1 < list_length ? &requests[i + 1] : nullptr,
                     .sg_list = &entries[i],
                     .num_sge = 1};
    }
  }

  std::array<ibv_sge, list_length> entries{};
  std::array<ibv_recv_wr, list_length> requests{};
};

TEST_CASE_METHOD(Hosts, "long lists of sends and receives are taken whole, again and again") {
  Link link{*this, {.depth = list_length}};
  ReceiveList receives{server};
  // More than the CQs hold, so the card must hear of the polling too.
  for (int round = 0; round < 4; ++round) {
    ibv_recv_wr* refused = nullptr;
    REQUIRE(ibv_post_recv(link.responder.qp(), receives.requests.data(), &refused) == 0);
    const Slice data = client.fresh(0, list_length);
    std::vector<Request> sends;
    for (std::uint32_t i = 0; i < list_length; ++i)
      sends.push_back(request::send({data.part(i, 1)}));
    for (const WrId id : link.requester.post_list(sends)) link.requester.sent(id, IBV_WC_SEND);
    for (WrId id = 0; id < list_length; ++id) link.responder.received(id, 1);
    server.at(0, list_length).expect(data.shadow);
    server.check_memory();
  }
}

TEST_CASE_METHOD(Hosts, "a long list is refused at its bad request") {
  Link link{*this, {.depth = list_length}};
  ReceiveList receives{server};
  ibv_recv_wr& bad = receives.requests[300];
  bad.num_sge = 100;
  ibv_recv_wr* refused = nullptr;
  CHECK(ibv_post_recv(link.responder.qp(), receives.requests.data(), &refused) != 0);
  CHECK(refused == &bad);
}

}  // namespace
}  // namespace hcasim::test
