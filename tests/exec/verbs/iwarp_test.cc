// How an iWARP connection begins and ends.
#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "private data crosses an MPA handshake at its own length", "[iwarp]") {
  Call call;
  Endpoint caller{client, {}};
  Endpoint called{server, {}};
  const std::string question(255, '?');
  CHECK(call.dial(caller, question).private_data == question);
  SECTION("with an acceptance") {
    call.accept(called, "yes");
    CHECK(call.caller_hears(RDMA_CM_EVENT_ESTABLISHED).private_data == "yes");
    CHECK(caller.state() == IBV_QPS_RTS);
    CHECK(called.state() == IBV_QPS_RTS);
  }
  SECTION("with a rejection") {
    REQUIRE(rdma_reject(call.called_id(), "no", 2) == 0);
    const Call::Event rejection = call.caller_hears(RDMA_CM_EVENT_REJECTED);
    CHECK(rejection.status == -ECONNREFUSED);
    CHECK(rejection.private_data == "no");
  }
}

TEST_CASE_METHOD(Hosts, "the end of a TCP connection flushes both QPs", "[iwarp]") {
  Link link{*this};
  Call& call = link.call.value();
  link.send(server.at(0, 100));
  const WrId near = link.requester.post_receive({client.at(0, 64)});
  const WrId first = link.responder.post_receive({server.at(0, 64)});
  const WrId second = link.responder.post_receive({server.at(64, 64)});
  SECTION("when one end disconnects") {
    REQUIRE(rdma_disconnect(call.caller_id()) == 0);
    call.caller_hears(RDMA_CM_EVENT_DISCONNECTED);
  }
  SECTION("when one end's ID goes") { call.drop_caller(); }
  SECTION("when one QP is stopped") { link.requester.move_to(IBV_QPS_ERR); }

  call.called_hears(RDMA_CM_EVENT_DISCONNECTED);
  link.requester.receive_ended(near, {IBV_WC_WR_FLUSH_ERR});
  link.responder.receive_ended(first, {IBV_WC_WR_FLUSH_ERR});
  link.responder.receive_ended(second, {IBV_WC_WR_FLUSH_ERR});
  CHECK(rdma_disconnect(call.called_id()) == 0);
  link.responder.move_to(IBV_QPS_SQD);  // as rdma_disconnect does to a QP of its own
  CHECK(link.responder.state() == IBV_QPS_ERR);
}

TEST_CASE_METHOD(Hosts, "a send that finds no receive ends the connection", "[iwarp]") {
  Link link{*this};
  link.fails(request::send({client.at(0, 64)}),
             {IBV_WC_SUCCESS, IBV_WC_REM_OP_ERR, IBV_WC_WR_FLUSH_ERR});
  link.call.value().caller_hears(RDMA_CM_EVENT_DISCONNECTED);
  link.call.value().called_hears(RDMA_CM_EVENT_DISCONNECTED);
  CHECK(link.responder.state() == IBV_QPS_ERR);
}

}  // namespace
}  // namespace hcasim::test
