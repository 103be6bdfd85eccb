#include "tests/exec/verbs/link.h"

namespace hcasim::test {

Link::Link(Hosts& hosts, const QpSettings& settings)
    : requester{hosts.client, settings}, responder{hosts.server, settings} {
  if (hosts.client.card.is_iwarp()) {
    call.emplace().connect(requester, responder);
    return;
  }
  requester.connect(hosts.server.card, responder.qp()->qp_num);
  responder.connect(hosts.client.card, requester.qp()->qp_num);
}

void Link::send(const Slice& destination) {
  const Slice data = requester.host.fresh(0, destination.length());
  const WrId receive = responder.post_receive({destination});
  const WrId id = requester.post(request::send({data}));
  destination.expect(data.shadow);
  responder.received(receive, data.length());
  responder.host.check_memory();
  requester.sent(id, IBV_WC_SEND);
}

void Link::write(const Remote& destination) {
  const Slice data = requester.host.fresh(0, destination.memory.length());
  const WrId id = requester.post(request::rdma(IBV_WR_RDMA_WRITE, data, destination));
  requester.sent(id, IBV_WC_RDMA_WRITE);
  destination.memory.expect(data.shadow);
  responder.host.await_memory();
}

void Link::read(const Remote& source) {
  Slice sink = requester.host.fresh(0, source.memory.length());
  // On iWARP the response is a write by the peer.
  const Owned<ibv_mr> writable =
      call ? requester.host.register_region(sink, IBV_ACCESS_LOCAL_WRITE | may_write) : nullptr;
  if (writable) sink.lkey = writable->lkey;
  const WrId id = requester.post(request::rdma(IBV_WR_RDMA_READ, sink, source));
  REQUIRE(requester.sent(id, IBV_WC_RDMA_READ).byte_len == sink.length());
  sink.expect(source.memory.shadow);
  requester.host.check_memory();
}

void Link::fetch_add(const Remote& word, std::uint64_t addend) {
  atomic(request::fetch_add(requester.host.fresh(0, 8), word, addend), IBV_WC_FETCH_ADD,
         word.memory, word.memory.expected_word() + addend);
}

void Link::compare_swap(const Remote& word, std::uint64_t compare, std::uint64_t swap) {
  const std::uint64_t before = word.memory.expected_word();
  atomic(request::compare_swap(requester.host.fresh(0, 8), word, compare, swap), IBV_WC_COMP_SWAP,
         word.memory, before == compare ? swap : before);
}

void Link::atomic(const Request& request, ibv_wc_opcode opcode, const Slice& word,
                  std::uint64_t after) {
  REQUIRE(requester.sent(requester.post(request), opcode).byte_len == 8);
  requester.host.at(0, 8).expect_word(word.expected_word());
  requester.host.check_memory();
  word.expect_word(after);
  responder.host.await_memory();
}

void Link::fails(const Request& request, const Statuses& allowed) {
  requester.send_ended(requester.post(request), allowed);
  requester.await_state(IBV_QPS_ERR);
  requester.host.check_memory();
  responder.host.check_memory();
}

void Link::is_denied(ibv_wr_opcode opcode, const Remote& remote) {
  const Slice local = requester.host.fresh(0, remote.memory.length());
  Statuses allowed{IBV_WC_REM_ACCESS_ERR};
  // TCP may acknowledge a write before the key is checked, and a Terminate names no request.
  if (call)
    allowed = {IBV_WC_SUCCESS, IBV_WC_REM_ACCESS_ERR, IBV_WC_REM_OP_ERR, IBV_WC_WR_FLUSH_ERR};
  if (opcode != IBV_WR_RDMA_WRITE) allowed.erase(IBV_WC_SUCCESS);
  fails(request::rdma(opcode, local, remote), allowed);
  responder.await_state(IBV_QPS_ERR);
}

}  // namespace hcasim::test
