// Requests that fail through the program's own fault, and the flushes that follow.
#include <thread>

#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

const Work flushed_write{.opcode = IBV_WR_RDMA_WRITE, .errors = {IBV_WC_WR_FLUSH_ERR}};
const Work flushed_send{.errors = {IBV_WC_WR_FLUSH_ERR}};

void flush_receives(Link& link, std::size_t batch) {
  for (Endpoint* end : {link.requester, link.responder}) {
    end->receives().post(3, {30});
    end->receives().post(1, {30, 30});
    end->receives().post(5, {30});
  }
  for (Endpoint* end : {link.requester, link.responder}) {
    end->move_to(IBV_QPS_ERR);
    end->expect_receives_flushed();
  }
  link.drain(batch);
}

void flush_unused(Hosts& hosts) {
  Link idle{hosts};
  for (Endpoint* end : {idle.requester, idle.responder}) end->move_to(IBV_QPS_ERR);
  idle.drain();
  Link stocked{hosts};
  flush_receives(stocked, 16);
}

void flush_used(Hosts& hosts, ibv_qp_type type) {
  for (const int before : {1, 12}) {
    Link link{hosts, {.type = type}};
    for (int index = 0; index < before; ++index) link.run(plain_send);
    flush_receives(link, before);
  }
}

void post_after_flush(Hosts& hosts) {
  Link link{hosts};
  link.run(plain_send);
  link.requester->move_to(IBV_QPS_ERR);
  for (std::uint32_t round = 0; round < 12; ++round) {
    Works works(1 + round % 4, flushed_send);
    works.front().gather = uneven(1 + round % 3);
    works.back().flags = 0;
    link.post(works);
    if (round % 2 == 1) link.post({flushed_write});
    link.requester->receives().post(2, {30});
    link.requester->expect_receives_flushed();
    link.drain(1 + round % 3);
  }
}

void refuse_after_flush(Hosts& hosts) {
  Link link{hosts};
  link.run(plain_send);
  link.requester->move_to(IBV_QPS_ERR);
  Work too_wide = flushed_send;
  too_wide.gather = uneven(link.requester->caps().max_send_sge + 1);
  link.try_post({too_wide});
  link.drain();
}

// What follows the failed request is flushed, whether it is in the same list or in a later one.
void fail_and_flush(Link& link, const Work& doomed) {
  link.requester->receives().post(2, {30});
  link.post({doomed, flushed_write, flushed_send});
  link.post({flushed_write});
  link.post({flushed_send, flushed_write});
  link.requester->expect_receives_flushed();
  link.drain(2);
}

void bad_remote_key(Hosts& hosts) {
  for (const ibv_wr_opcode opcode : {IBV_WR_RDMA_READ, IBV_WR_RDMA_WRITE}) {
    // TCP acknowledges a write before its key is checked.
    if (hosts.client.is_iwarp() && opcode == IBV_WR_RDMA_WRITE) continue;
    Link link{hosts};
    link.run(plain_write);
    const ibv_sge buffer = hosts.server.take(24);
    Work doomed{.opcode = opcode,
                .target = Target{buffer, buffer.addr, ~hosts.server.region()->rkey},
                .errors = {IBV_WC_REM_ACCESS_ERR}};
    // A Terminate names no request.
    if (hosts.client.is_iwarp()) doomed.errors = {IBV_WC_WR_FLUSH_ERR, IBV_WC_REM_ACCESS_ERR};
    if (hosts.client.is_iwarp()) {
      link.run(doomed);
    } else {
      fail_and_flush(link, doomed);
    }
  }
}

void bad_local_key(Hosts& hosts) {
  Link link{hosts};
  link.run(plain_write);
  // Linux gives a bad STag the same status on either side.
  const ibv_wc_status status =
      hosts.client.is_iwarp() ? IBV_WC_REM_ACCESS_ERR : IBV_WC_LOC_PROT_ERR;
  fail_and_flush(link, {.opcode = IBV_WR_RDMA_WRITE, .spoil_lkey = true, .errors = {status}});
}

void short_receive(Hosts& hosts) {
  Link link{hosts};
  Receives& receives = link.responder->receives();
  receives.post(3, {10});
  const Receives::Posted first = receives.consume();
  link.responder->receive_cq.expect(
      link.responder->qpn(), Side::receive,
      {.wr_id = first.wr_id, .statuses = {IBV_WC_LOC_LEN_ERR}, .on_arrival = [&] {
         hosts.server.accept(first.entries, 10);
       }});
  link.responder->expect_receives_flushed();
  fail_and_flush(link, {.errors = {IBV_WC_REM_INV_REQ_ERR}});
}

void retries_run_out(Hosts& hosts) {
  Link unready{hosts, {.impatient = true}};
  fail_and_flush(unready, {.errors = {IBV_WC_RNR_RETRY_EXC_ERR}});
  Link silent{hosts, {.impatient = true}};
  silent.responder->reset();
  fail_and_flush(silent, {.errors = {IBV_WC_RETRY_EXC_ERR}});
}

void lose_writes(Hosts& hosts) {
  Link link{hosts, {.impatient = true}};
  link.run(plain_send);
  link.post({{.opcode = IBV_WR_RDMA_WRITE, .errors = {IBV_WC_RETRY_EXC_ERR}}});
  // TCP takes two simulated seconds to give up.
  std::this_thread::sleep_for(std::chrono::seconds{3});
  link.drain();
}

// The sends wait for a receive, so they are all outstanding.
void flush_sends(Hosts& hosts) {
  Link link{hosts};
  for (int index = 0; index < 13; ++index) link.run(plain_write);
  for (const std::size_t length : {2, 1, 3, 1}) link.post(Works(length, flushed_send));
  link.requester->move_to(IBV_QPS_ERR);
  link.drain(3);
}

}  // namespace

void add_error_cases(Catalogue& catalogue) {
  catalogue.push_back({"flush-unused", "a flush before any send", flush_unused});
  add_for_each_service(catalogue, "flush", "receives are flushed, across the ring's end",
                       flush_used);
  catalogue.push_back(
      {"flush-sends", "sends of several posts are flushed", flush_sends, needs::infiniband});
  catalogue.push_back({"flush-late", "requests posted to a QP in error", post_after_flush});
  catalogue.push_back({"flush-refused", "a refused post to a QP in error", refuse_after_flush});
  catalogue.push_back({"error-rkey", "a remote key that is not valid", bad_remote_key});
  catalogue.push_back({"error-lkey", "a local key that is not valid", bad_local_key});
  catalogue.push_back(
      {"error-length", "a receive that is too short", short_receive, needs::infiniband});
  catalogue.push_back({"error-lost", "a write that the fabric loses every time", lose_writes,
                       needs::nothing, protocol::lost_writes});
  catalogue.push_back({"error-retries", "a peer that is not ready, and one that is silent",
                       retries_run_out, needs::infiniband});
}

}  // namespace hcasim::validate
