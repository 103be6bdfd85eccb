// How a connection fails.
#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "a bad lkey fails its request and flushes the rest of the QP", "[ib]") {
  Link link{*this};
  const Slice good = client.at(0, 80);
  Slice bad = good;
  bad.lkey ^= 0x66;
  const WrId own_receive = link.requester.post_receive({client.at(512, 80)});
  link.responder.post_receive({server.at(512, 80)});

  const std::vector<WrId> ids = link.requester.post_list(
      {request::send({bad}), request::send({good}), request::send({good})});
  link.requester.send_ended(ids[0], {IBV_WC_LOC_PROT_ERR});
  link.requester.send_ended(ids[1], {IBV_WC_WR_FLUSH_ERR});
  link.requester.send_ended(ids[2], {IBV_WC_WR_FLUSH_ERR});
  link.requester.receive_ended(own_receive, {IBV_WC_WR_FLUSH_ERR});
  link.requester.await_state(IBV_QPS_ERR);
  CHECK(link.responder.stays_idle());
}

TEST_CASE_METHOD(Hosts, "a send one byte too long for its receive stops both ends", "[ib]") {
  Link link{*this};
  const Slice small = server.at(700, 119);
  const WrId first = link.responder.post_receive({small});
  const WrId second = link.responder.post_receive({server.at(4000, 600)});
  const WrId id = link.requester.post(request::send({client.at(0, 120)}));

  link.responder.receive_ended(first, {IBV_WC_LOC_LEN_ERR});
  link.responder.receive_ended(second, {IBV_WC_WR_FLUSH_ERR});
  link.requester.send_ended(id, {IBV_WC_REM_INV_REQ_ERR});
  link.requester.await_state(IBV_QPS_ERR);
  link.responder.await_state(IBV_QPS_ERR);
  small.accept_contents();
}

TEST_CASE_METHOD(Hosts, "a send waits for a receive as long as its RNR retries last", "[ib]") {
  const Slice data = client.at(0, 180);
  SECTION("seven means for ever") {
    Link link{*this, {.rnr_retry = 7}};
    const WrId id = link.requester.post(request::send({data}));
    CHECK(link.requester.stays_idle());
    const Slice buffer = server.at(0, 180);
    link.responder.received(link.responder.post_receive({buffer}), 180);
    buffer.expect(data.shadow);
    server.check_memory();
    link.requester.sent(id, IBV_WC_SEND);
  }
  SECTION("running out stops only the requester") {
    Link link{*this, {.rnr_retry = 3}};
    link.fails(request::send({data}), {IBV_WC_RNR_RETRY_EXC_ERR});
    CHECK(link.responder.state() == IBV_QPS_RTS);
  }
}

TEST_CASE_METHOD(Hosts, "a request to a silent peer runs out of retries", "[ib]") {
  Link link{*this, {.timeout = 12, .retry_count = 2}};
  const Remote region = server.expose(server.at(0, 1024), may_write);
  link.responder.move_to(IBV_QPS_ERR);
  link.fails(request::rdma(IBV_WR_RDMA_WRITE, client.at(0, 96), region), {IBV_WC_RETRY_EXC_ERR});
}

}  // namespace
}  // namespace hcasim::test
