// Invalidation and flushes on iWARP, where an ordinary region can be invalidated.
#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "a region's STag can be invalidated by its owner or by a peer", "[iwarp]") {
  Link link{*this};
  const Remote remote = server.expose(server.at(20480, 9000), may_read | may_write);
  link.write(remote);
  SECTION("locally") {
    link.responder.sent(link.responder.post(request::local_invalidate(remote.rkey)),
                        IBV_WC_LOCAL_INV);
  }
  SECTION("by a send") {
    const unsigned flags = GENERATE(0U, unsigned{IBV_SEND_SOLICITED});
    const Slice data = client.fresh(0, 72);
    const Slice buffer = server.at(60, 72);
    const WrId receive = link.responder.post_receive({buffer});
    const WrId id = link.requester.post(
        request::send_with_invalidate(data, remote.rkey).flags(flags | IBV_SEND_SIGNALED));
    CHECK(link.responder.received(receive, 72, IBV_WC_WITH_INV).invalidated_rkey == remote.rkey);
    buffer.expect(data.shadow);
    link.requester.sent(id, IBV_WC_SEND);
  }
  link.is_denied(IBV_WR_RDMA_READ, remote.part(0, 8));
  CHECK(server.card.next_event().event_type == IBV_EVENT_QP_ACCESS_ERR);
}

TEST_CASE_METHOD(Hosts, "work posted after a flush is flushed too", "[iwarp]") {
  Link link{*this};
  Endpoint& stopped = link.requester;
  stopped.move_to(IBV_QPS_ERR);
  for (int round = 0; round < 3; ++round) {
    const Request send = request::send({client.at(0, 8), client.at(8, 8)});
    for (const WrId id : stopped.post_list({send, send})) {
      stopped.send_ended(id, {IBV_WC_WR_FLUSH_ERR});
    }
    stopped.receive_ended(stopped.post_receive({client.at(0, 8)}), {IBV_WC_WR_FLUSH_ERR});
  }
}

}  // namespace
}  // namespace hcasim::test
