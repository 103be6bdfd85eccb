// WQEs, CQEs and events, against words worked out from libirdma and Linux's irdma.
#include "driver_shim/i40iw/provider/rings.h"
#include "models/i40iw/wqe_decoder.h"
#include "tests/driver_shim/i40iw/rig.h"

namespace hcasim::i40iw::test {
namespace {

struct Program {
  // As it lies in a ring on the first lap.
  WordList wqe(const SendRequest& request, const driver::Pbl& pages = {}) {
    const host::VirtualAddress start = memory.allocate(16 * KiB);
    provider::SendRing ring{memory, start, send_ring_of(512)};
    const provider::Wqe built = provider::build_send(request, pages, memory);
    ring.push(request, built);
    return read(start + std::uint64_t{built.quanta} * quantum_bytes, built.used().size());
  }

  WordList read(host::VirtualAddress address, std::size_t length) const {
    ByteVector bytes(length);
    memory.read(address, bytes);
    return words_of(bytes);
  }

  hca::SlotState decode(const WordList& words, std::uint32_t position = 0) {
    decoded = {};
    return decode_send_wqe(position, bytes_of(words), buffers, decoded);
  }

  host::SparseMemory physical;
  host::SimulatedAddressSpace memory{physical};
  sim::BufferPool buffers;
  hca::SendWqe decoded;
};

constexpr Sge some_data{0xa000, 0x10, Key{0x1100}};
constexpr RemoteAddress some_target{0x0102'0304'0506'0708, Key{0xcafe'f00d}};

TEST_CASE_METHOD(Program, "the provider writes sends as libirdma does") {
  CHECK(wqe({.local = {some_data}}) == WordList{0xa000, 0x0000110000000010, 0, 0xc000000300000000});
  CHECK(wqe({.signaled = false, .solicited = true, .fence = true}) ==
        WordList{0, 0, 0, 0x9000000500000000});

  SendRequest request{
      .opcode = Opcode::send_with_inv, .local = {some_data}, .invalidate = Key{0xdeadbe01}};
  CHECK(wqe(request) == WordList{0xa000, 0x0000110000000010, 0, 0xc0000004deadbe01});
  request.solicited = true;
  CHECK(wqe(request).back() == 0xc0000006deadbe01);

  CHECK(wqe({.local = {some_data, {0xb000, 2, Key{3}}, {0xc000, 4, Key{5}}}}) ==
        WordList{0xa000, 0x0000110000000010, 0, 0xc000008300000000, 0xb000, 0x0000000300000002,
                 0xc000, 0x0000000500000004});
}

TEST_CASE_METHOD(Program, "the provider writes RDMA operations as Linux does") {
  CHECK(wqe(write_to(some_data, some_target)) ==
        WordList{0xa000, 0x0000110000000010, 0x0102030405060708, 0xc0000000cafef00d});
  SendRequest read = read_from(some_target, some_data);
  CHECK(wqe(read) == WordList{0xa000, 0x0000110000000010, 0x0102030405060708, 0xc0000001cafef00d});
  read.invalidate_sink = true;
  CHECK(wqe(read).back() == 0xc000000bcafef00d);
}

TEST_CASE_METHOD(Program, "inline data goes round the header") {
  const host::VirtualAddress data = memory.allocate(48);
  memory.write(data, bytes_of({1, 2, 3, 4, 5, 6}));
  CHECK(wqe({.local = {{raw(data), 16}}, .inline_data = true}) ==
        WordList{1, 2, 0, 0xc210000300000000});
  const WordList longest =
      wqe({.local = {{raw(data), 8}, {raw(data) + 8, 40}}, .inline_data = true});
  CHECK(longest == WordList{1, 2, 0, 0xc230000300000000, 3, 4, 5, 6});

  REQUIRE(decode(longest) == hca::SlotState::ready);
  CHECK(decoded.slots == 2);
  CHECK(words_of(decoded.inline_data->bytes().first(decoded.inline_length)) ==
        WordList{1, 2, 3, 4, 5, 6});
}

TEST_CASE_METHOD(Program, "the provider writes binds and local invalidates as libirdma does") {
  SendRequest invalidate{.opcode = Opcode::local_inv, .invalidate = Key{0x2201}};
  CHECK(wqe(invalidate) == WordList{0, 0x0000220100000000, 0, 0xe000000a00000000});
  invalidate.local_fence = false;
  CHECK(wqe(invalidate) == WordList{0, 0x0000220100000000, 0, 0xc000000a00000000});

  CHECK(wqe({.opcode = Opcode::bind_mw,
             .bind = {.rkey = Key{0x2201},
                      .type = WindowType::one,
                      .region = Key{0x1100},
                      .address = 0xd000,
                      .length = 0x40,
                      .access = Access::remote_read | Access::remote_write}}) ==
        WordList{0xd000, 0x0000220100001100, 0x40, 0xc06c000800000000});
}

TEST_CASE_METHOD(Program, "a fast registration has every field where Linux puts it") {
  SendRequest request{.opcode = Opcode::fast_reg,
                      .fast_reg = {.key = Key{0x123456ab},
                                   .access = Access::local_write | Access::remote_write,
                                   .iova = 0x7f00'0034'5678,
                                   .length = 0x1ab'cdef'0123,
                                   .log_page_size = 12}};
  const driver::Pbl flat{PblLevel::flat, 0x0abc'1234, host::BusAddress{0x99'8877'6000}};
  CHECK(wqe(request, flat) ==
        WordList{0x7f0000345678, 0x9988776abc, 0x123401abcdef0123, 0xe02b1009123456ab});

  request.fast_reg.zero_based = true;
  request.fast_reg.log_page_size = 21;
  request.fast_reg.access = Access::remote_read | Access::mw_bind;
  request.fence = true;
  request.local_fence = false;
  const WordList other = wqe(request, {PblLevel::two_level, flat.index, flat.first_page});
  CHECK(other == WordList{0x145678, 0x9988776abc, 0x123401abcdef0123, 0xd0157009123456ab});

  REQUIRE(decode(other) == hca::SlotState::ready);
  const auto& seen = std::get<hca::FastRegister>(decoded.details);
  CHECK((decoded.fence && !decoded.local_fence && seen.zero_based && seen.two_level));
  CHECK(seen.key == Key{0x123456ab});
  CHECK(seen.start == 0);
  CHECK(seen.length == 0x1ab'cdef'0123);
  CHECK(seen.first_byte_offset == 0x145678);
  CHECK(seen.page_shift == 21);
  CHECK(seen.first_translation == 0x0abc'1234);
  CHECK(seen.access == (Access::remote_read | Access::mw_bind));
}

TEST_CASE_METHOD(Program, "the card refuses WQEs that it cannot run") {
  using enum hca::SlotState;
  CHECK(decode({0, 0, 0, 0x8000'0002'0000'0000}) == malformed);  // no such opcode
  CHECK(decode({0, 0, 0, 0x8000'00c3'0000'0000}) == malformed);  // four fragments
  CHECK(decode({0, 0, 0, 0x8000'0041'0000'0000}) == malformed);  // a read of two
  CHECK(decode({0, 0, 0, 0x8231'0003'0000'0000}) == malformed);  // 49 inline bytes
  CHECK(decode({0, 0, 0, 0x8000'8000'0000'0000}) == malformed);  // a write with immediate
  CHECK(decode({0, 0, 0, 0x8000'2009'0000'0000}) == malformed);  // PBL level code 2
  CHECK(decode({0, 0, 0, 0x8000'8009'0000'0000}) == malformed);  // pages of 1 GiB
  CHECK(decode({0, 0, 0, 0x8000'0043'0000'0000}) == truncated);
  CHECK(decode({0, 0, 0, 0x8000'0043'0000'0000, 0, 0, 0, 0}, 1) == malformed);  // on an odd quantum
}

TEST_CASE_METHOD(Program, "a long WQE is padded to an even quantum, and a receive takes four") {
  const host::VirtualAddress start = memory.allocate(16 * KiB);
  provider::SendRing sends{memory, start, send_ring_of(512)};
  const SendRequest request{.local = {some_data, some_data}};
  sends.push(request, provider::build_send(request, {}, memory));
  CHECK(read(start + 32, 32) == WordList{0, 0, 0, 0x8000000c00000000});
  CHECK(sends.next_counter() == 1);

  const host::VirtualAddress second = memory.allocate(KiB);
  provider::ReceiveRing receives{memory, second, receive_ring_of(2)};
  for (int n = 0; n < 3; ++n) receives.push({.local = {some_data, {0xb000, 2, Key{3}}}});
  CHECK(read(second + 128, 48) ==
        WordList{0xa000, 0x0000110000000010, 0, 0x8000004000000000, 0xb000, 0x0000000300000002});
  CHECK(read(second + 24, 8) == WordList{0x0000004000000000});
}

TEST_CASE_METHOD(Rig, "the card writes CQEs and its shadow area as libirdma reads them") {
  run([&] {
    const Ends ends = privileged_pair();
    const Region data = a.patterned(100);
    const Region room = b.patterned(200);
    const Region victim = b.patterned(8);
    ends.b.post_receive(room.whole());
    ends.b.post_receive(room.whole());
    ends.a.post({.local = {data.whole()}});
    ends.a.post({.opcode = Opcode::send_with_inv, .invalidate = victim.key, .solicited = true});
    sim::sleep_for(100us);
    ends.a.post(read_from({raw(room.address), Key{0xbad}}, data.whole()));
    sim::sleep_for(100us);

    const std::uint64_t of_a = spec_of(ends.a.qp).completion_context;
    const std::uint64_t of_b = spec_of(ends.b.qp).completion_context;
    constexpr std::uint64_t qp_3 = 3ULL << 32;
    CHECK(raw_cqe(a, ends.a.cq, 0) == WordList{0, of_a, qp_3, 0xc300'0001'0000'0000});
    CHECK(raw_cqe(a, ends.a.cq, 1) == WordList{0, of_a, qp_3, 0xc600'0002'0000'0000});
    CHECK(raw_cqe(a, ends.a.cq, 2) == WordList{0, of_a, qp_3, 0xc180'0003'0001'0001});
    CHECK(raw_cqe(b, ends.b.cq, 0) == WordList{100, of_b, qp_3, 0x8300'0000'0000'0000});
    CHECK(raw_cqe(b, ends.b.cq, 1) ==
          WordList{0, of_b, qp_3 | raw(victim.key), 0x8660'0004'0000'0000});

    const QpSpec& qp = spec_of(ends.a.qp);
    CHECK(words_of(a.read(qp.buffer + shadow_offset(qp), 8)) == WordList{4});
    REQUIRE(at_b.size() == 1);
    CHECK(words_of(at_b[0].bytes) == WordList{0, 0x8034'0408'0000'0003});
  });
}

}  // namespace
}  // namespace hcasim::i40iw::test
