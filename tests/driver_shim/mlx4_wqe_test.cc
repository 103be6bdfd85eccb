// The WQEs that our provider writes, against words worked out from libmlx4 and Linux's mlx4_ib.
#include "driver_shim/mlx4/provider/rings.h"
#include "driver_shim/mlx4/provider/wqe_builder.h"
#include "tests/models/mlx4/words.h"
#include "tests/support/printing.h"

namespace hcasim::mlx4::test {
namespace {

using namespace verbs;

struct Program {
  Words wqe(const SendRequest& request, bool owner = false) const {
    provider::WqeBuilder builder{{}, request, 0, memory};
    return words_of(builder.finish(owner).first(builder.size()));
  }

  Words read(host::VirtualAddress address, std::size_t length) const {
    std::vector<std::uint8_t> bytes(length);
    memory.read(address, bytes);
    return words_of(bytes);
  }

  host::SparseMemory physical;
  host::SimulatedAddressSpace memory{physical};
};

constexpr Sge some_data{0x1122'3344'5566'7788, 0x1000, Key{0x00010203}};
constexpr RemoteAddress some_target{0x0a0b'0c0d'0e0f'1018, Key{0x00040506}};

TEST_CASE_METHOD(Program, "the provider writes sends as libmlx4 does") {
  CHECK(wqe({.local = {some_data}}) ==
        Words{0x0a, 2, 0x0c, 0, 0x1000, 0x00010203, 0x11223344, 0x55667788});
  CHECK(wqe({.opcode = Opcode::send_with_imm,
             .immediate = 0xa1b2c3d4,
             .signaled = false,
             .solicited = true,
             .fence = true},
            true) == Words{0x8000000b, 0x41, 0x02, 0xa1b2c3d4});
  CHECK(wqe({.opcode = Opcode::send_with_inv,
             .local = {{0x10, 0, Key{7}}},
             .invalidate = Key{0x00abcd01}}) ==
        Words{0x01, 2, 0x0c, 0x00abcd01, 0x80000000, 7, 0, 0x10});
}

TEST_CASE_METHOD(Program, "the provider writes RDMA and atomics as libmlx4 does") {
  SendRequest request{.opcode = Opcode::rdma_write,
                      .local = {some_data},
                      .remote = some_target,
                      .compare = 0x1'00000002,
                      .swap_or_add = 0x3'00000004};
  const Words write{0x08,       3,          0x0c,       0,  //
                    0x0a0b0c0d, 0x0e0f1018, 0x00040506, 0,  //
                    0x1000,     0x00010203, 0x11223344, 0x55667788};
  CHECK(wqe(request) == write);
  request.opcode = Opcode::rdma_read;
  CHECK(wqe(request) == with(write, 0, 0x10));

  request.local[0].length = 8;
  request.opcode = Opcode::compare_swap;
  const Words swap{0x11,       4,          0x0c,       0,  //
                   0x0a0b0c0d, 0x0e0f1018, 0x00040506, 0,  //
                   3,          4,          1,          2,  //
                   8,          0x00010203, 0x11223344, 0x55667788};
  CHECK(wqe(request) == swap);
  request.opcode = Opcode::fetch_add;
  CHECK(wqe(request) == with(with(with(swap, 0, 0x12), 0x28, 0), 0x2c, 0));
}

TEST_CASE_METHOD(Program, "inline data gets a new header in each 64-byte chunk") {
  const host::VirtualAddress text = memory.allocate(50, 0x77);
  Words expected{0x0a, 5, 0x0c, 0, 0x8000002c};
  expected.insert(expected.end(), 11, 0x77777777);
  expected.insert(expected.end(), {0x80000006, 0x77777777, 0x77770000, 0});
  CHECK(wqe({.local = {{raw(text), 50}}, .inline_data = true}) == expected);
}

TEST_CASE_METHOD(Program, "key operations are strongly ordered, in the real drivers' segments") {
  Bind bind{Key{0x00020107},
            WindowType::two,
            Key{0x00010200},
            0x1'00000002,
            0x3'00000004,
            Access::remote_read | Access::remote_atomic,
            true};
  const Words bound{0x18,       3,          0x8c,       0,           //
                    0xa0000000, 0xc0000000, 0x00020107, 0x00010200,  //
                    1,          2,          3,          4};
  CHECK(wqe({.opcode = Opcode::bind_mw, .bind = bind}) == bound);
  bind.type = WindowType::one;
  bind.zero_based = false;
  bind.access = Access::remote_write;
  CHECK(wqe({.opcode = Opcode::bind_mw, .bind = bind}) ==
        with(with(bound, 0x10, 0x40000000), 0x14, 0));

  const FastRegistration pages{Key{0x00030109},
                               Access::local_write | Access::remote_write,
                               host::BusAddress{0x5'00000040},
                               0x6'00000123,
                               0x4000,
                               12};
  CHECK(wqe({.opcode = Opcode::fast_reg, .fast_reg = pages}) == Words{0x19, 4, 0x8c, 0,  //
                                                                      0x58000000, 0x00030109, 5,
                                                                      0x40,                 //
                                                                      6, 0x123, 0, 0x4000,  //
                                                                      0, 12, 0, 0});

  CHECK(wqe({.opcode = Opcode::local_inv, .invalidate = Key{0x00030109}}) ==
        Words{0x1b, 3, 0x8c, 0, 0, 0, 0x00030109, 0, 0, 0, 0, 0});
}

TEST_CASE_METHOD(Program, "a BlueFlame WQE names its QP and its counter") {
  provider::WqeBuilder builder{{}, {}, 0, memory};
  builder.mark_for_blueflame(Qpn{0x123456}, 0x1abcd);
  CHECK(words_of(builder.finish(true)) ==
        sparse(64, {{0, 0x80abcd0a}, {4, 0x12345601}, {8, 0x0c}}));
}

TEST_CASE_METHOD(Program,
                 "a short receive list ends with lkey 0x100, and is counted in the record") {
  const host::VirtualAddress ring = memory.allocate(host::page_size);
  const host::VirtualAddress record = memory.allocate(4);
  provider::ReceiveRing receives{memory, ring, {.log_entries = 2, .log_stride = 5}, record};
  receives.push({0, {some_data}});
  CHECK(read(ring, 32) == Words{0x1000, 0x00010203, 0x11223344, 0x55667788, 0, 0x100, 0, 0});
  CHECK(read(record, 4) == Words{1});
}

}  // namespace
}  // namespace hcasim::mlx4::test
