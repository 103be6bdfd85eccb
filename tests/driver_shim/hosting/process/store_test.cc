// Stores reach the card, whichever instruction makes them.
#include <infiniband/mlx4dv.h>

#include "driver_shim/hosting/preload/instructions.h"
#include "tests/driver_shim/hosting/process/support.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "each kind of doorbell is heard", "[debugged]") {
  ring_every_doorbell(*this);
}

TEST_CASE_METHOD(Hosts, "binding a type 1 window rings a doorbell too", "[debugged]") {
  Link link{*this};
  const Owned<ibv_mw> window = own(ibv_alloc_mw(client.pd(), IBV_MW_TYPE_1));
  ibv_mw_bind bind{.wr_id = Endpoint::next_id(),
                   .send_flags = IBV_SEND_SIGNALED,
                   .bind_info = {client.region(), client.at(0, 64).address(), 64, may_read}};
  REQUIRE(ibv_bind_mw(link.requester.qp(), window.get(), &bind) == 0);
  link.requester.sent(bind.wr_id, IBV_WC_BIND_MW);
}

using StoreInstruction = void (*)(void* to, std::uint64_t value);

void store_by_mov(void* to, std::uint64_t value) {
  asm volatile("movq %1, (%0)" : : "r"(to), "r"(value) : "memory");
}

void store_by_movnti(void* to, std::uint64_t value) {
  asm volatile("movnti %1, (%0)" : : "r"(to), "r"(value) : "memory");
}

void store_from_vector(void* to, std::uint64_t value) {
  asm volatile("movq %1, (%0)" : : "r"(to), "x"(value) : "memory");
}

void store_by_string_copy(void* to, std::uint64_t value) {
  const void* from = &value;
  std::size_t count = sizeof value;
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
}

TEST_CASE_METHOD(Hosts, "a program may arm a CQ itself, with any instruction", "[traps]") {
  const auto store = GENERATE(as<StoreInstruction>{}, store_by_mov, store_by_movnti,
                              store_from_vector, store_by_string_copy);
  Link link{*this};
  mlx4dv_cq cq{.comp_mask = MLX4DV_CQ_MASK_UAR};
  mlx4dv_obj objects{.cq = {.in = link.responder.receive_cq(), .out = &cq}};
  REQUIRE(mlx4dv_init_obj(&objects, MLX4DV_OBJ_CQ) == 0);

  constexpr std::uint32_t notify_of_any = 2 << 24;
  constexpr std::size_t cq_doorbell = 0x20;
  const std::uint32_t command = (cq.arm_sn & 3) << 28 | notify_of_any;
  *cq.arm_db = htobe32(command);
  store(static_cast<char*>(cq.cq_uar) + cq_doorbell,
        htobe64(std::uint64_t{command | cq.cqn} << 32));

  link.send(server.at(0, 64));
  CHECK(becomes_readable(link.responder.channel()->fd, patience));
}

TEST_CASE("the decoder finds a store's value, width and length") {
  struct Example {
    Bytes code;
    std::uint64_t value;
    std::size_t size;
  };
  constexpr std::uint64_t rax = 0x1122334455667788;
  constexpr std::uint64_t rsi = 0x0102030405060708;
  constexpr std::uint64_t r9 = 0x99aabbccddeeff00;
  const auto example = GENERATE_COPY(values<Example>({
      {{0x89, 0x02}, 0x55667788, 4},                           // mov %eax, (%rdx)
      {{0x4c, 0x89, 0x4a, 0x20}, r9, 8},                       // mov %r9, 0x20(%rdx)
      {{0x66, 0x89, 0x04, 0x0a}, 0x7788, 2},                   // mov %ax, (%rdx,%rcx)
      {{0x48, 0x89, 0x04, 0xcd, 0, 1, 0, 0}, rax, 8},          // mov %rax, 0x100(,%rcx,8)
      {{0x41, 0x89, 0xb4, 0x24, 0, 8, 0, 0}, 0x05060708, 4},   // mov %esi, 0x800(%r12)
      {{0x88, 0x22}, 0x77, 1},                                 // mov %ah, (%rdx)
      {{0x40, 0x88, 0x32}, 0x08, 1},                           // mov %sil, (%rdx)
      {{0xc6, 0x02, 0x80}, 0x80, 1},                           // movb $0x80, (%rdx)
      {{0x48, 0xc7, 0x02, 0xfe, 0xff, 0xff, 0xff}, ~1ULL, 8},  // movq $-2, (%rdx)
      {{0x48, 0x0f, 0xc3, 0x02}, rax, 8},                      // movnti %rax, (%rdx)
  }));
  mcontext_t machine{};
  machine.gregs[REG_RAX] = rax;
  machine.gregs[REG_RSI] = rsi;
  machine.gregs[REG_R9] = static_cast<greg_t>(r9);
  machine.gregs[REG_RIP] = reinterpret_cast<greg_t>(example.code.data());

  const auto store = hosting::preload::decode_store(machine);
  REQUIRE(store);
  CHECK(store->value == example.value);
  CHECK(store->size == example.size);
  CHECK(store->instruction_bytes == example.code.size());
}

}  // namespace
}  // namespace hcasim::test
