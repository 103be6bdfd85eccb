#include <catch2/catch.hpp>

#include "models/mlx4/firmware/qp_context.h"
#include "models/mlx4/formats.h"
#include "models/mlx4/layouts/mpt.h"
#include "tests/models/mlx4/words.h"

namespace hcasim::mlx4::test {
namespace {

using hca::Access;
using hca::Key;
using hca::KeyKind;
using hca::KeyState;
using hca::Opcode;
using hca::Qpn;
using hca::Status;

struct Codec {
  Words cqe(const hca::Completion& completion, std::uint32_t counter = 0) const {
    std::vector<std::uint8_t> slot(cq.ring.stride, 0xcc);
    formats.encode_completion(cq, counter, completion, slot);
    return words_of(slot);
  }

  Words eqe(const hca::Event& event, std::uint32_t counter = 0) const {
    std::vector<std::uint8_t> slot(cq.ring.stride, 0xcc);
    formats.encode_event({.ring = cq.ring}, counter, event, slot);
    return words_of(slot);
  }

  Words mpt(const hca::KeyEntry& entry) const {
    std::vector<std::uint8_t> bytes(64, 0xcc);
    formats.encode_key(entry, bytes);
    return words_of(bytes);
  }

  hca::KeyEntry key(const Words& words) const { return formats.decode_key(bytes_of(words)); }

  Icm icm;
  Formats formats{icm, true};
  hca::CqContext cq{.ring = {.entries = 8, .stride = 32}};
};

TEST_CASE_METHOD(Codec, "a send's CQE repeats its opcode, and flips its owner bit each lap") {
  const hca::Completion read{.qpn = Qpn{0x123456},
                             .is_send = true,
                             .opcode = Opcode::rdma_read,
                             .wqe_index = 0x1fffe,
                             .byte_count = 4096};
  CHECK(cqe(read, 7) == Words{0x00123456, 0, 0, 0, 0, 0x1000, 0xfffe0000, 0x00000050});
  CHECK(cqe(read, 8) == Words{0x00123456, 0, 0, 0, 0, 0x1000, 0xfffe0000, 0x000000d0});
  cq.ring.stride = 64;
  CHECK(cqe(read) == sparse(64, {{32, 0x123456}, {52, 0x1000}, {56, 0xfffe0000}, {60, 0x50}}));
}

TEST_CASE_METHOD(Codec, "a receive's CQE tells what came, and from whom") {
  hca::Completion receive{
      .qpn = Qpn{0x48},
      .opcode = Opcode::send_with_inv,
      .wqe_index = 3,
      .byte_count = 76,
      .immediate = 0xcafef00d,
      .invalidated = Key{0x00020107},
      .source = {.qpn = Qpn{0x49}, .lid = hca::Lid{7}, .service_level = 3, .has_grh = true},
      .cycle = 0x1122'3344'5566};
  CHECK(cqe(receive) == Words{0x48, 0x00020107, 0x80000049, 0x30000007, 0, 76, 0x00030000, 3});
  receive.opcode = Opcode::send_with_imm;
  CHECK(cqe(receive) == Words{0x48, 0xcafef00d, 0x80000049, 0x30000007, 0, 76, 0x00030000, 2});
  receive.opcode = Opcode::rdma_write_with_imm;
  CHECK(cqe(receive) == Words{0x48, 0xcafef00d, 0x80000049, 0x30000007, 0, 76, 0x00030000, 0});
  receive.opcode = Opcode::send;
  cq.timestamps = true;
  CHECK(cqe(receive) == Words{0x48, 0, 0x80000049, 0x11223344, 0, 76, 0x00030000, 0x00556601});
}

TEST_CASE_METHOD(Codec, "an error CQE carries the syndrome") {
  const auto [status, syndrome] = GENERATE(table<Status, std::uint32_t>({
      {Status::loc_len_err, 0x01},
      {Status::loc_qp_op_err, 0x02},
      {Status::loc_prot_err, 0x04},
      {Status::wr_flush_err, 0x05},
      {Status::mw_bind_err, 0x06},
      {Status::bad_resp_err, 0x10},
      {Status::loc_access_err, 0x11},
      {Status::rem_inv_req_err, 0x12},
      {Status::rem_access_err, 0x13},
      {Status::rem_op_err, 0x14},
      {Status::retry_exc_err, 0x15},
      {Status::rnr_retry_exc_err, 0x16},
      {Status::rem_abort_err, 0x22},
  }));
  CHECK(cqe({.qpn = Qpn{0x48}, .is_send = true, .status = status, .wqe_index = 9}) ==
        Words{0x48, 0, 0, 0, 0, 0, 0x00090000 | syndrome, 0x5e});
}

TEST_CASE_METHOD(Codec, "an EQE has its type, its subject and an owner bit") {
  using hca::AsyncEvent;
  using hca::EventType;
  CHECK(eqe(hca::CompletionEvent{hca::Cqn{0x80}}, 8) == Words{0, 0x80, 0, 0, 0, 0, 0, 0x80});
  CHECK(eqe(AsyncEvent{EventType::cq_err, 0x80}) == Words{0x00040000, 0x80, 0, 1, 0, 0, 0, 0});
  CHECK(eqe(AsyncEvent{EventType::comm_est, 0x48}) == sparse(32, {{0, 0x020000}, {4, 0x48}}));
  CHECK(eqe(AsyncEvent{EventType::qp_fatal, 0x48}) == sparse(32, {{0, 0x050000}, {4, 0x48}}));
  CHECK(eqe(AsyncEvent{EventType::qp_req_err, 0x48}) == sparse(32, {{0, 0x100000}, {4, 0x48}}));
  CHECK(eqe(AsyncEvent{EventType::qp_access_err, 0x48}) == sparse(32, {{0, 0x110000}, {4, 0x48}}));
  CHECK(eqe(hca::CommandEvent{.token = 0xbeef, .status = 0x21, .output = 0x1'00000002}) ==
        Words{0x000a0000, 0x0000beef, 0, 0x21, 1, 2, 0, 0});
}

TEST_CASE_METHOD(Codec, "doorbell records count modulo their width") {
  CHECK(formats.receives_available(bytes_of({0x0002}), 0x2fffe) == 4);
  CHECK(formats.completions_unread({}, bytes_of({0xfffffe}), 0x1000001) == 3);
}

TEST_CASE_METHOD(Codec, "an ordinary region's MPT entry") {
  const Words words{0x0002bd00, 0, 0x07000123, 0x03000005, 0x00007f00, 0x00001234, 0,  0x3000,
                    0,          2, 0,          0,          0x00000100, 0,          12, 0};
  const hca::KeyEntry entry = key(words);
  CHECK((entry.state == KeyState::valid && entry.kind == KeyKind::region));
  CHECK((entry.key == Key{0x00012307} && raw(entry.pd) == 5));
  CHECK(entry.access ==
        (Access::local_write | Access::remote_read | Access::remote_write | Access::mw_bind));
  CHECK((entry.start == 0x7f00'00001234 && entry.length == 0x3000));
  CHECK(entry.pages.first_translation == 0x20);
  CHECK((entry.pages.page_shift == 12 && entry.pages.first_byte_offset == 0x234));
  CHECK((entry.windows == 2 && !entry.fast_register && !entry.physical));
  CHECK(mpt(entry) == words);
}

TEST_CASE_METHOD(Codec, "the MPT entries that Linux makes come back unchanged") {
  Words words;
  SECTION("a DMA region") {
    words = sparse(64, {{0, 0x00020f00}, {8, 0x100}, {12, 0x03000005}, {24, ~0U}, {28, ~0U}});
    CHECK((key(words).physical && key(words).bus_offset == 0));
  }
  SECTION("a fast region") {
    words = sparse(64, {{0, 0x30020500}, {8, 0x100}, {12, 0x1b000005}, {48, 0x100}, {52, 32}});
    CHECK((key(words).state == KeyState::free && key(words).fast_register));
    CHECK(key(words).max_pages == 32);
  }
  SECTION("a type 1 window") {
    words = sparse(64, {{8, 0x100}, {12, 5}});
    CHECK((key(words).state == KeyState::valid && key(words).kind == KeyKind::window_type_1));
  }
  SECTION("a type 2 window") {
    words = sparse(64, {{0, 0x30000000}, {4, 0x80}, {8, 0x100}, {12, 0x03000005}});
    CHECK((key(words).state == KeyState::free && key(words).kind == KeyKind::window_type_2));
  }
  CHECK(mpt(key(words)) == words);
}

TEST_CASE_METHOD(Codec, "a bound window's MPT entry names its QP and its region") {
  const hca::KeyEntry window{.state = KeyState::valid,
                             .kind = KeyKind::window_type_2,
                             .key = Key{0x00020107},
                             .pd = hca::Pd{5},
                             .access = Access::remote_write,
                             .length = 0x200,
                             .pages = {.first_translation = 0x21, .first_byte_offset = 0x234},
                             .parent = Key{0x00012307},
                             .qpn = Qpn{0x48}};
  const Words words{0x00002000, 0x00004880, 0x07000201, 0x03000005, 0,     0, 0,  0x200,
                    0x00012307, 0,          0,          0,          0x108, 0, 12, 0x234};
  CHECK(mpt(window) == words);
  CHECK(key(words).pages.first_byte_offset == 0x234);
  CHECK((key(words).parent == window.parent && key(words).qpn == window.qpn));
}

TEST_CASE_METHOD(Codec, "blank, unmapped and software-owned MPT entries are invalid") {
  CHECK(key(Words(16, 0)).state == KeyState::invalid);
  CHECK(key(Words(16, ~0U)).state == KeyState::invalid);
  CHECK(key(sparse(64, {{0, 0xf0020f00}, {8, 0x100}})).state == KeyState::invalid);
}

TEST_CASE_METHOD(Codec, "a key's tag does not select its entry, and a page needs its present bit") {
  icm.set_tables({.keys = {.entries = 0x400}});
  CHECK(formats.key_index(Key{0x000523ff}) == 0x123);
  CHECK(formats.decode_translation(bytes_of({0x100, 0x5001})) == host::BusAddress{0x100'00005000});
  CHECK_FALSE(formats.decode_translation(bytes_of({0x100, 0x5000})));
}

TEST_CASE("ICM is mapped in blocks and unmapped by the page") {
  Icm icm;
  icm.resize(MiB);
  icm.set_tables({.mtt_base = 0x10000});
  REQUIRE(icm.map(0x10000, 0x4000, host::BusAddress{0x80000}));
  CHECK_FALSE(icm.map(0x13000, 0x1000, {}));
  CHECK_FALSE(icm.map(0xf000, 0x2000, {}));
  CHECK_FALSE(icm.map(MiB - 0x1000, 0x2000, {}));
  icm.unmap(0x11000, 0x1000);
  CHECK(icm.locate_translation(511) == host::BusAddress{0x80ff8});
  CHECK_FALSE(icm.locate_translation(512));
  CHECK(icm.locate_translation(1024) == host::BusAddress{0x82000});
  CHECK_FALSE(icm.locate_translation(2048));
  CHECK_FALSE(icm.locate_translation(std::uint64_t{1} << 61));
}

// Offsets are into the mailbox, in which the context starts at 8.
struct Transitions {
  hca::QpContext apply(CommandOpcode transition, const Words& mailbox) {
    context = merge(context, transition, QpMailbox::from(bytes_of(mailbox)));
    const auto qp = decode_qp_context(context);
    REQUIRE(qp);
    return qp.value_or(hca::QpContext{});
  }

  const Words init = sparse(256, {{0x00, 0x0000001e},
                                  {0x08, 0x10001800},
                                  {0x0c, 0x00000005},
                                  {0x10, 0x00293310},
                                  {0x14, 0x00000080},
                                  {0x78, 0x80000800},
                                  {0x84, 0x00000081},
                                  {0x98, 0x0000c000},
                                  {0xa4, 0x00000082},
                                  {0xa8, 0x00000100},
                                  {0xac, 0x00002000},
                                  {0xd0, 0x01000001},
                                  {0xd4, 0x00000100}});
  QpContext context;
};

TEST_CASE_METHOD(Transitions, "a QP context gathers each transition's attributes") {
  apply(CommandOpcode::rst2init_qp, init);
  apply(CommandOpcode::init2rtr_qp, sparse(256, {{0x00, 0x000102ce},
                                                 {0x10, 0x9e293300},
                                                 {0x1c, 0x00000049},
                                                 {0x24, 0x00000007},
                                                 {0x40, 0x8f000000},
                                                 {0x98, 0x0080c000},
                                                 {0x9c, 0x0cabcdef}}));
  const hca::QpContext qp =
      apply(CommandOpcode::rtr2rts_qp,
            sparse(256, {{0, 0x7100}, {0x28, 0x70000000}, {0x78, 0x8046a800}, {0x80, 0x123456}}));

  CHECK((qp.service == hca::Service::rc && raw(qp.pd) == 5 && raw(qp.doorbell_page) == 0x80));
  CHECK((raw(qp.send_cq) == 0x81 && raw(qp.receive_cq) == 0x82));
  CHECK((qp.may_fast_register && qp.reserved_lkey));
  CHECK(qp.remote_access == (Access::remote_read | Access::remote_write));
  CHECK((qp.send_ring.entries == 64 && qp.send_ring.stride == 128 && qp.send_ring.offset == 0));
  const hca::Ring& receives = qp.receive_queue.ring;
  CHECK((receives.entries == 32 && receives.stride == 32 && receives.offset == 8192));
  CHECK((receives.pages.page_shift == 13 && receives.pages.first_translation == 0x2000'0020));
  CHECK(raw(qp.receive_queue.record) == 0x100'00002000);

  CHECK((qp.mtu == 2048 && qp.max_message_bytes == GiB && raw(qp.remote_qpn) == 0x49));
  CHECK((raw(qp.path.destination) == 7 && qp.path.service_level == 3 && !qp.path.global));
  CHECK((qp.responder_resources == 16 && qp.min_rnr_timer == 12 && qp.receive_psn == 0xabcdef));
  CHECK((qp.initiator_depth == 4 && qp.retry_count == 6 && qp.rnr_retry == 5));
  CHECK((qp.timeout == 14 && qp.send_psn == 0x123456));
}

TEST_CASE_METHOD(Transitions, "an optional attribute changes only if it is flagged") {
  apply(CommandOpcode::rst2init_qp, init);
  const auto qp = apply(CommandOpcode::init2init_qp, sparse(256, {{0, 0x8}, {0xb0, 0x1111}}));
  CHECK(qp.remote_access == Access::remote_read);
  CHECK(qp.qkey == 0);
}

TEST_CASE_METHOD(Transitions, "the receive queue comes first only if its stride is larger") {
  CHECK(apply(CommandOpcode::rst2init_qp, with(init, 0x10, 0x002b3300)).send_ring.offset == 0);
  const auto qp = apply(CommandOpcode::rst2init_qp, with(init, 0x10, 0x002c3300));
  CHECK((qp.receive_queue.ring.offset == 0 && qp.send_ring.offset == 8192));
}

}  // namespace
}  // namespace hcasim::mlx4::test
