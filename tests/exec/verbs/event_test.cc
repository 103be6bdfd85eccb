// Completion events and asynchronous events.
#include <map>

#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "an armed CQ gives one event, and no more until it is armed again") {
  Link link{*this};
  ibv_comp_channel* channel = link.responder.channel();
  for (int round = 0; round < 3; ++round) {
    REQUIRE(ibv_req_notify_cq(link.responder.receive_cq(), 0) == 0);
    CHECK_FALSE(becomes_readable(channel->fd, moment));

    link.send(server.at(0, 48));
    REQUIRE(becomes_readable(channel->fd, patience));
    ibv_cq* cq = nullptr;
    void* context = nullptr;
    REQUIRE(ibv_get_cq_event(channel, &cq, &context) == 0);
    ibv_ack_cq_events(cq, 1);
    CHECK(cq == link.responder.receive_cq());
    CHECK(context == &link.responder);

    link.send(server.at(0, 48));
    CHECK_FALSE(becomes_readable(channel->fd, moment));
  }
}

TEST_CASE_METHOD(Hosts, "two QPs draw on one SRQ, which reports when it runs low", "[srq]") {
  ibv_srq_init_attr wanted{.attr = {.max_wr = 16, .max_sge = 1}};
  const Owned<ibv_srq> srq = own(ibv_create_srq(server.pd(), &wanted));
  Link even{*this, {.srq = srq.get()}};
  Link odd{*this, {.srq = srq.get()}};

  std::map<WrId, Slice> unused;  // An SRQ may hand them out in any order.
  for (std::size_t i = 0; i < 12; ++i) {
    const Slice buffer = server.at(i * 400, 400);
    unused.emplace(even.responder.post_receive({buffer}), buffer);
  }
  ibv_srq_attr limit{.srq_limit = 4};
  REQUIRE(ibv_modify_srq(srq.get(), &limit, IBV_SRQ_LIMIT) == 0);

  while (unused.size() > 1) {
    if (unused.size() == 8) CHECK(server.card.stays_without_event());
    Link& link = unused.size() % 2 == 0 ? even : odd;
    const Slice data = client.fresh(0, 200 + unused.size());
    const WrId id = link.requester.post(request::send({data}));
    const ibv_wc completion = link.responder.next_receive();
    REQUIRE(completion.status == IBV_WC_SUCCESS);
    CHECK(completion.opcode == IBV_WC_RECV);
    CHECK(completion.byte_len == data.length());
    unused.at(completion.wr_id).expect(data.shadow);
    unused.erase(completion.wr_id);
    server.check_memory();
    link.requester.sent(id, IBV_WC_SEND);
  }
  const ibv_async_event event = server.card.next_event();
  CHECK(event.event_type == IBV_EVENT_SRQ_LIMIT_REACHED);
  CHECK(event.element.srq == srq.get());
}

}  // namespace
}  // namespace hcasim::test
