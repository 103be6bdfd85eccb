// Send with invalidate.
#include "tests/exec/verbs/link.h"
#include "tests/exec/verbs/window.h"

namespace hcasim::test {
namespace {

// Cards differ in which errors they report, and in whether they acknowledge the message first.
void check_invalidation_is_refused(Link& link, std::uint32_t rkey) {
  const Slice buffer = link.responder.host.at(0, 40);
  const WrId receive = link.responder.post_receive({buffer});
  const WrId id =
      link.requester.post(request::send_with_invalidate(link.requester.host.at(0, 40), rkey));

  const ibv_wc completion = link.responder.next_receive();
  CHECK(completion.wr_id == receive);
  CHECK(completion.status != IBV_WC_SUCCESS);
  CHECK(completion.status != IBV_WC_WR_FLUSH_ERR);
  link.responder.await_state(IBV_QPS_ERR);
  link.requester.send_ended(id, {IBV_WC_SUCCESS, IBV_WC_REM_ACCESS_ERR, IBV_WC_REM_INV_REQ_ERR,
                                 IBV_WC_REM_OP_ERR, IBV_WC_RETRY_EXC_ERR});
  buffer.accept_contents();
}

TEST_CASE_METHOD(Hosts, "a send with invalidate delivers its data and revokes the key", "[mw2]") {
  const std::size_t length = GENERATE(72, 3 * Endpoint::mtu_bytes + 300);
  Link link{*this};
  Window window{server, IBV_MW_TYPE_2};
  const Remote remote = window.bind(link.responder, server.at(20480, 4096), may_read | may_write);
  link.write(remote);

  const Slice data = client.fresh(0, length);
  const Slice buffer = server.at(60, length);
  const WrId receive = link.responder.post_receive({buffer});
  const WrId id = link.requester.post(request::send_with_invalidate(data, remote.rkey));
  CHECK(link.responder.received(receive, length, IBV_WC_WITH_INV).invalidated_rkey == remote.rkey);
  buffer.expect(data.shadow);
  server.check_memory();
  link.requester.sent(id, IBV_WC_SEND);

  link.send(server.at(9000, 16));  // Its completion must be a plain one again.
  link.is_denied(IBV_WR_RDMA_WRITE, remote.part(0, 8));
}

TEST_CASE_METHOD(Hosts, "a send may invalidate only a type 2 window's present key", "[mw1][mw2]") {
  Link link{*this};
  SECTION("a type 1 window stays bound") {
    Window window{server, IBV_MW_TYPE_1};
    const Remote remote = window.bind(link.responder, server.at(8192, 256), may_write);
    check_invalidation_is_refused(link, remote.rkey);
    Link{*this}.write(remote);
  }
  SECTION("another tag") {
    Window window{server, IBV_MW_TYPE_2};
    const Remote remote = window.bind(link.responder, server.at(8192, 256), may_write);
    check_invalidation_is_refused(link, remote.rkey ^ 0x33);
  }
}

}  // namespace
}  // namespace hcasim::test
