#include "tests/models/mlx4/traffic.h"

namespace hcasim::mlx4::test {
namespace {

struct Shared : Traffic {
  Shared() { REQUIRE(command(sw2hw_srq, srq.number, srq_context(srq)) == ok); }

  // Connected to itself.
  Qp open_attached(std::uint32_t number) {
    Qp qp{.number = number, .peer = number, .page = map_page(), .srq = srq.number};
    REQUIRE(restart(qp));
    return qp;
  }
  void fill(std::uint32_t count) {
    for (; count > 0; --count) post_receive(srq, srq.posted, srq.posted + 1, segment(srq.posted));
  }

  Srq srq{0x40, map_page()};
};

TEST_CASE_METHOD(Shared, "SRQ commands check their number, state and context") {
  const Words context = srq_context(srq);
  CHECK(command(sw2hw_srq, 0x3f, context) == bad_resource);
  CHECK(command(sw2hw_srq, 0x80, context) == bad_index);
  CHECK(command(sw2hw_srq, 0x40, context) == bad_res_state);
  CHECK(command(sw2hw_srq, 0x41, with(context, 4, 0x06000000)) == bad_param);
  CHECK(command(sw2hw_srq, 0x41, with(context, 8, cqn + 1)) == bad_resource);
  CHECK(command(arm_srq, 0x40, 8) == bad_param);
  CHECK(command(arm_srq, 0x40, 7) == ok);
  CHECK(query(query_srq, 0x40, 48) == with(context, 0x1c, 0x00070000));
  CHECK(command(hw2sw_srq | 1 << 12, 0x40) == ok);
  CHECK(command(query_srq, 0x40) == bad_res_state);
  CHECK(command(rst2init_qp, 0x48, qp_mailbox({.page = map_page(), .srq = 0x40})) == bad_resource);
}

TEST_CASE_METHOD(Shared, "QPs take an SRQ's slots in the order of its links") {
  Qp first = open_attached(0x48);
  Qp second = open_attached(0x49);
  post_receive(srq, 0, 5, segment(0));
  post_receive(srq, 5, 2, segment(1));
  post_receive(srq, 2, 3, segment(2));
  send(first, 7);
  send(second, 8);
  send(first, 9);
  CHECK(cqe(0) == Words{0x48, 0, 0x48, 1, 0, 4, 0x00000, 0x01});
  CHECK(cqe(1) == Words{0x49, 0, 0x49, 1, 0, 4, 0x50000, 0x01});
  CHECK(cqe(2) == Words{0x48, 0, 0x48, 1, 0, 4, 0x20000, 0x01});
  CHECK(Words{word_at(0), word_at(0x100), word_at(0x200)} == Words{7, 8, 9});
}

TEST_CASE_METHOD(Shared, "an SRQ's limit counts receives that the card has yet to see") {
  Qp qp = open_attached(0x48);
  fill(3);
  REQUIRE(command(arm_srq, 0x40, 2) == ok);
  send(qp, 1);
  fill(1);
  send(qp, 2);
  CHECK(events().empty());
  send(qp, 3);
  CHECK(events() == Words{0x14, 0x40});
  send(qp, 4);
  CHECK(events() == Words{0x14, 0x40});
  CHECK(query(query_srq, 0x40, 48) == with(srq_context(srq), 0x20, 4));
}

TEST_CASE_METHOD(Shared, "a QP in error leaves its SRQ's receives to the others") {
  const Qp failed = open_attached(0x48);
  Qp other = open_attached(0x49);
  fill(1);
  REQUIRE(command(to_err_qp, failed.number) == ok);
  send(other, 7);
  CHECK(events() == Words{0x13, 0x48});
  CHECK(cqe(0)[0] == 0x49);
  CHECK(word_at(0) == 7);
}

TEST_CASE_METHOD(Shared, "an SRQ whose ring is gone fails, and so does the QP that needs it") {
  Qp qp = open_attached(0x48);
  poke(icm + mtt_base + srq.page.mtt, {0, 0});
  REQUIRE(command(sync_tpt) == ok);
  send(qp, 7);
  CHECK(events() == Words{0x12, 0x40, 0x05, 0x48, 0x13, 0x48});
  CHECK(query(query_srq, 0x40, 4) == Words{0x13000040});
}

// The target QP's own protection domain has no memory.
struct Xrc : Traffic {
  Xrc() {
    REQUIRE(command(sw2hw_cq, cqn + 1, cq_context(srq_cq)) == ok);
    REQUIRE(command(sw2hw_srq, 0x41, with(with(srq_context(srq), 4, 0x01000009), 8, cqn + 1)) ==
            ok);
  }
  void open_target(std::uint32_t xrcd) {
    const Words mailbox = with(
        qp_mailbox({.service = xrc, .peer = 0x48, .page = map_page(), .xrcd = xrcd}), 0x0c, pd + 1);
    REQUIRE(command(rst2init_qp, 0x800049, mailbox) == ok);
    REQUIRE(command(init2rtr_qp, 0x800049, mailbox) == ok);
  }

  Page srq_cq = map_page();
  Srq srq{0x41, map_page()};
  Qp initiator = open_qp(0x48, xrc, 0x800049);
};

TEST_CASE_METHOD(Xrc, "an XRC request reaches the CQ and the memory of the SRQ that it names") {
  open_target(9);
  post_receive(srq, 0, 1, segment());
  send(initiator, 7, 0x4100 | signalled);
  CHECK(peek(srq_cq.address, 32) == Words{0x800049, 0, 0x41, 1, 0, 4, 0, 0x01});
  post(initiator, {0x10, 3, 0x4100 | signalled, 0, high(buffer), low(buffer), dma_key, 0, 4,
                   dma_key, high(buffer), low(buffer) + 8});
  CHECK(cqe(1).back() == 0x50);
  CHECK(word_at(8) == 7);
  CHECK(events() == Words{0x02, 0x800049});
  CHECK(command(rst2init_qp, 0x49, qp_mailbox(initiator)) == resource_busy);
}

TEST_CASE_METHOD(Xrc, "an XRC receive's error CQE names its SRQ") {
  open_target(9);
  post_receive(srq, 0, 1, with(segment(), 0, 2));
  send(initiator, 7, 0x4100);
  CHECK(peek(srq_cq.address, 32) == Words{0x800049, 0, 0x41, 0, 0, 0, 0x01, 0x1e});
}

TEST_CASE_METHOD(Xrc, "an SRQ of another XRC domain makes a request invalid") {
  open_target(8);
  post_receive(srq, 0, 1, segment());
  send(initiator, 7, 0x4100);
  CHECK(cqe(0) == Words{0x48, 0, 0, 0, 0, 0, 0x12, 0x5e});
  CHECK(word_at(0) == 0);
  CHECK(diagnostic(0x44) == 1);
  CHECK(diagnostic(0x48) == 1);
}

}  // namespace
}  // namespace hcasim::mlx4::test
