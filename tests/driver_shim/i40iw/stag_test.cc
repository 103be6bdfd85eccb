// The memory management extensions, from the verbs to the bytes that a peer then reaches.
#include "tests/driver_shim/i40iw/rig.h"

namespace hcasim::i40iw::test {
namespace {

constexpr std::uint32_t page = host::page_size;

struct Stags : Rig {
  // What b's card gives a's for that range.
  ByteVector fetch(const End& reader, const RemoteAddress& from, std::uint32_t length) {
    const Region sink = a.context->make_region(length, all_rights);
    REQUIRE(reader.complete(read_from(from, sink.whole())).status == Status::success);
    return a.read(sink);
  }

  // The event with which b's card refuses the request, on a connection of its own.
  AeCode refusal_of(const SendRequest& request) {
    const Ends ends = privileged_pair();
    at_b.clear();
    ends.a.post(request);
    sim::sleep_for(100us);
    REQUIRE(at_b.size() == 1);
    return at_b[0].get<Aeqe::code>();
  }

  hca::KeyEntry entry_on_b(Key key) {
    while (true) {
      const auto result = b.card.engine().query_key(HostTables::stag_slot(key));
      if (result.status != hca::CommandStatus::again) return result.entry;
      sim::sleep_until(result.at);
    }
  }
};

TEST_CASE_METHOD(Stags, "a fast region starts at its first byte, by address or from zero") {
  const bool zero_based = GENERATE(false, true);
  const std::uint32_t length = GENERATE(100U, 3 * page);
  run([&] {
    const Ends ends = privileged_pair();
    const host::VirtualAddress start = b.patterned(5 * page).address + 1234;
    const Key key = hca::with_tag(b.context->alloc_fast_region(4), 0x5a);
    SendRequest request = registration(b, key, start, length);
    request.fast_reg.zero_based = zero_based;
    const Completion done = ends.b.complete(request);
    REQUIRE(done.status == Status::success);
    CHECK(done.opcode == CompletionOpcode::fast_reg);
    CHECK(entry_on_b(key).physical == (length < page));

    const std::uint64_t first = zero_based ? 0 : raw(start);
    CHECK(fetch(ends.a, {first, key}, length) == b.read(start, length));
    const Sge byte = a.patterned(1).whole();
    CHECK(refusal_of(write_to(byte, {first + length, key})) == AeCode::bounds_violation);
    CHECK(refusal_of(write_to(byte, {first, hca::with_next_tag(key)})) == AeCode::bad_stag_key);
  });
}

TEST_CASE_METHOD(Stags, "a PBL index above 16 bits is put together from its two fields") {
  run([&] {
    const Ends ends = privileged_pair();
    // These take up the short runs that the queues have left.
    Key key{};
    for (int n = 0; n < 2; ++n) key = b.context->alloc_fast_region(1U << 16);
    const Region memory = b.patterned(3 * page);
    REQUIRE(ends.b.complete(registration(b, key, memory.address, memory.length)).status ==
            Status::success);
    CHECK(entry_on_b(key).pages.first_translation > 0xffff);
    CHECK(fetch(ends.a, {raw(memory.address), key}, 3 * page) == b.read(memory));
  });
}

TEST_CASE_METHOD(Stags, "a fast region may have pages of 2 MiB") {
  run([&] {
    const Ends ends = privileged_pair();
    const host::BusAddress second = b.host.memory().allocate(2 * MiB, 2 * MiB);
    const host::BusAddress first = b.host.memory().allocate(2 * MiB, 2 * MiB);
    b.host.memory().write(first + (2 * MiB - 8), bytes_of({0x1111}));
    b.host.memory().write(second, bytes_of({0x2222}));
    const PageList list = b.context->alloc_page_list(2);
    b.context->memory().write(list.address, bytes_of({raw(first), raw(second)}));

    const Key key = b.context->alloc_fast_region(2);
    const std::uint64_t iova = 6 * MiB - 5 * page;
    const FastRegistration pages{key, all_rights, list.bus_address, iova, MiB, 21};
    REQUIRE(ends.b.complete({.opcode = Opcode::fast_reg, .fast_reg = pages}).status ==
            Status::success);
    CHECK(words_of(fetch(ends.a, {6 * MiB - 8, key}, 16)) == WordList{0x1111, 0x2222});
  });
}

TEST_CASE_METHOD(Stags, "a fast region grants the rights in its WQE and no others") {
  run([&] {
    const Ends ends = privileged_pair();
    const Region memory = b.patterned(page);
    const Region local = a.patterned(8, all_rights, 9);
    const auto with = [&](Access access) {
      const Key key = b.context->alloc_fast_region(1);
      REQUIRE(ends.b.complete(registration(b, key, memory.address, page, access)).status ==
              Status::success);
      return RemoteAddress{raw(memory.address), key};
    };
    const RemoteAddress readable = with(Access::remote_read);
    const RemoteAddress writable = with(Access::local_write | Access::remote_write);
    CHECK(refusal_of(write_to(local.whole(), readable)) == AeCode::rights_violation);
    CHECK(refusal_of(read_from(writable, local.whole())) == AeCode::rights_violation);
    REQUIRE(ends.a.complete(write_to(local.whole(), writable)).status == Status::success);
    CHECK(fetch(ends.a, readable, 8) == a.read(local));
  });
}

TEST_CASE_METHOD(Stags, "each fence holds a fast registration behind what it names") {
  struct Case {
    Opcode earlier;
    bool read_fence;
    bool local_fence;
    bool waits;
  };
  const Case test = GENERATE(
      Case{Opcode::rdma_read, false, false, false}, Case{Opcode::rdma_read, true, false, true},
      Case{Opcode::rdma_read, false, true, true}, Case{Opcode::rdma_write, true, false, false},
      Case{Opcode::rdma_write, false, true, true});
  // Whether the peer had sent anything by the time that the key changed.
  bool answered = false;
  std::optional<bool> waited;
  run([&] {
    const Ends ends = privileged_pair();
    const Region here = a.patterned(8);
    SendRequest request = registration(a, a.context->alloc_fast_region(1), here.address, 8);
    request.fence = test.read_fence;
    request.local_fence = test.local_fence;
    const std::array list{
        SendRequest{
            .opcode = test.earlier, .local = {here.whole()}, .remote = b.patterned(8).remote()},
        request};

    sim::sleep_for(1ms);
    b.card.engine().probes().packet_sent.attach([&](const auto& /*sent*/) { answered = true; });
    a.card.engine().probes().key_changed.attach([&](const auto& /*change*/) { waited = answered; });
    REQUIRE(ends.a.qp.post_sends(list) == Errno::ok);
    CHECK(ends.a.next().status == Status::success);
    CHECK(ends.a.next().status == Status::success);
    CHECK(waited == test.waits);
  });
}

TEST_CASE_METHOD(Stags, "each kind of invalidation frees a fast region for other pages") {
  enum class By { local_inv, send, solicited_send, read };
  const By by = GENERATE(By::local_inv, By::send, By::solicited_send, By::read);
  run([&] {
    const Ends ends = privileged_pair();
    const Region source = a.patterned(2 * page, all_rights, 77);
    Key key = b.context->alloc_fast_region(2);
    for (std::uint8_t round = 0; round < 2; ++round) {
      key = hca::with_next_tag(key);
      const Region memory = b.patterned(2 * page, all_rights, round);
      const Sge whole{raw(memory.address), 2 * page, key};
      REQUIRE(ends.b.complete(registration(b, key, memory.address, 2 * page)).status ==
              Status::success);
      CHECK(fetch(ends.a, {whole.address, key}, 2 * page) == b.read(memory));

      if (by == By::local_inv) {
        CHECK(ends.b.complete({.opcode = Opcode::local_inv, .invalidate = key}).opcode ==
              CompletionOpcode::local_inv);
      } else if (by == By::read) {
        SendRequest read = read_from(source.remote(), whole);
        read.invalidate_sink = true;
        CHECK(ends.b.complete(read).opcode == CompletionOpcode::rdma_read);
        CHECK(b.read(memory) == a.read(source));
      } else {
        const bool solicited = by == By::solicited_send;
        ends.b.post_receive({});
        ends.b.cq.arm(true);
        ends.a.complete(
            {.opcode = Opcode::send_with_inv, .invalidate = key, .solicited = solicited});
        CHECK(ends.b.cq.wait_for_event(sim::now() + 1ms) == solicited);
        CHECK(ends.b.next().invalidated == key);
      }
      CHECK(refusal_of(write_to(source.sge(0, 1), {whole.address, key})) == AeCode::invalid_stag);
    }
  });
}

TEST_CASE_METHOD(Stags, "a region has a PBL of the lowest level that holds it") {
  run([&] {
    const Ends ends = privileged_pair();
    const Region one_page = b.patterned(page);
    const Region flat = b.patterned(3 * page);
    const Region huge = b.context->make_region(GiB + 600 * page, all_rights);
    CHECK(entry_on_b(one_page.key).physical);
    CHECK(!entry_on_b(flat.key).physical);
    CHECK(!entry_on_b(flat.key).pages.two_level);
    CHECK(entry_on_b(huge.key).pages.two_level);
    CHECK(fetch(ends.a, one_page.remote(), page) == b.read(one_page));
    CHECK(fetch(ends.a, flat.remote(), 3 * page) == b.read(flat));

    // Across two leaves, by the region and then by a window.
    const std::uint64_t offset = GiB + 511 * page - 5;
    b.context->memory().write(huge.address + offset, b.read(flat));
    CHECK(fetch(ends.a, huge.remote(offset), 3 * page) == b.read(flat));
    const bool zero_based = true;
    const Key window = b.context->alloc_window(WindowType::two).rkey;
    const Bind bind{window,   WindowType::two,     huge.key,  raw(huge.address) + offset,
                    3 * page, Access::remote_read, zero_based};
    REQUIRE(ends.b.complete({.opcode = Opcode::bind_mw, .bind = bind}).status == Status::success);
    CHECK(fetch(ends.a, {0, window}, 3 * page) == b.read(flat));
    CHECK(b.driver().deregister_region(huge.key) == Errno::ebusy);
  });
}

TEST_CASE_METHOD(Stags, "a fast registration may name a PBL of two levels") {
  run([&] {
    const Ends ends = privileged_pair();
    const Region huge = b.context->make_region(GiB + page, all_rights);
    b.context->memory().write(huge.address + (512 * page - 8), bytes_of({7, 8}));
    const Key key = b.context->alloc_fast_region(1024);
    const std::uint64_t root = entry_on_b(huge.key).pages.first_translation;
    post_raw(b, ends.b.qp, 1,
             {0, root >> 16, root << 48 | 1024 * page, 0x8005'3009'0000'0000 | raw(key)});
    CHECK(words_of(fetch(ends.a, {512 * page - 8, key}, 16)) == WordList{7, 8});
  });
}

TEST_CASE("the PBL pool takes leaves where no flat run is free, and gets everything back") {
  host::SparseMemory memory;
  driver::PblePool pool{memory, memory.allocate(4096 * Pble::size), 4096};
  const driver::PblRoom half = require(pool.allocate(2048), "allocate");
  const driver::PblRoom small = require(pool.allocate(2), "allocate");
  const driver::PblRoom scattered = require(pool.allocate(1500), "allocate");
  CHECK(half.level == PblLevel::flat);
  CHECK(scattered.level == PblLevel::two_level);
  CHECK(pool.allocate(600).error() == Errno::enomem);
  for (const auto& room : {half, small, scattered}) pool.free(room);
  CHECK(require(pool.allocate(4096), "allocate").level == PblLevel::flat);
}

}  // namespace
}  // namespace hcasim::i40iw::test
