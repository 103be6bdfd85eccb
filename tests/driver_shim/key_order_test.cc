// When a change to a key happens, among the transfers and retries around it.
#include <algorithm>
#include <array>

#include "tests/driver_shim/scene.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;
using fabric::Mishap;
using fabric::PacketKind;
using hca::StrongOrdering;

BenchOptions with_ordering(const Card& card, StrongOrdering ordering) {
  BenchOptions options{.card = &card};
  options.node.card.strong_ordering = ordering;
  return options;
}

SendRequest write_from(const Scene& s, Key lkey) {
  return {.opcode = Opcode::rdma_write,
          .local = {{raw(s.memory.address), 8, lkey}},
          .remote = s.buffer.remote()};
}

CARD_TEST(memory_extensions,
          "a send-with-invalidate carries its key in its last packet, and to the completion") {
  Scene::play(card, [](Scene& s) {
    // The message lands in the very region that it invalidates.
    const Key key = s.fast_region();
    s.owner.post_receive({raw(s.memory.address), 5000, key});
    SendRequest send = Scene::send_with_invalidate(key);
    send.local = {s.buffer.sge(0, 5000)};
    s.peer.post(send);
    const Completion received = s.owner.next();
    CHECK(received.status == Status::success);
    CHECK(received.opcode == CompletionOpcode::recv);
    CHECK(received.invalidated == key);
    CHECK_FALSE(received.immediate);
    CHECK(s.bench.b.read(s.memory.address, 5000) == s.bench.a.read(s.buffer.address, 5000));
    CHECK(s.peer.next().opcode == CompletionOpcode::send);
    if (!has(s.bench.card, infiniband)) return;
    CHECK_FALSE(s.bench.packets.at(1).headers.invalidate_key);
    CHECK(s.bench.packets.at(2).headers.invalidate_key == raw(key));
  });
}

CARD_TEST(memory_extensions | infiniband,
          "a send-with-invalidate that finds no receive invalidates nothing") {
  Scene::play(card, [](Scene& s) {
    const Key key = s.fast_region();
    s.reconnect(s.ends, {.rnr_retry = 0, .min_rnr_timer = 1});
    CHECK(s.peer.complete(Scene::send_with_invalidate(key)).status == Status::rnr_retry_exc_err);
    CHECK(s.naks() == std::vector{0x21});
    CHECK(s.reaches(key));
  });
}

CARD_TEST(memory_extensions,
          "a repeated send-with-invalidate spares a key that was registered since") {
  Scene::play(card, [](Scene& s) {
    const Key key = s.fast_region();
    s.owner.post_receive(s.memory.whole());
    s.owner.post_receive(s.memory.whole());
    s.strike(PacketKind::ack, Mishap::drop);
    s.peer.post(Scene::send_with_invalidate(key));
    CHECK(s.owner.next().invalidated == key);
    s.by_owner(s.fast_register(key));
    if (has(s.bench.card, infiniband)) CHECK_FALSE(s.peer.cq.has_completion());
    CHECK(s.peer.next().status == Status::success);
    CHECK_FALSE(s.owner.cq.has_completion());
    CHECK(s.reaches(key));
  });
}

CARD_TEST(memory_extensions | infiniband,
          "a send-with-invalidate follows earlier writes, and earlier reads only if fenced") {
  const Opcode opcode = GENERATE(Opcode::rdma_write, Opcode::rdma_read);
  const bool fence = GENERATE(false, true);
  Scene::play(card, [&](Scene& s) {
    const Key key = s.fast_region();
    s.owner.post_receive(s.memory.whole());
    std::array list{s.access(opcode, key, 0, Scene::size), Scene::send_with_invalidate(key)};
    list[1].fence = fence;
    require(s.peer.qp.post_sends(list), "post");
    const bool overtaken = opcode == Opcode::rdma_read && !fence;
    CHECK(s.peer.next().status == (overtaken ? Status::rem_access_err : Status::success));
    CHECK(s.owner.next().invalidated == key);
  });
}

CARD_TEST(memory_extensions | infiniband, "a repeated read is checked again") {
  Scene::play(card, [](Scene& s) {
    const Key key = s.fast_region();
    s.strike(PacketKind::read_response, Mishap::drop);
    s.peer.post(s.access(Opcode::rdma_read, key));
    sim::sleep_for(20us);
    s.by_owner(Scene::invalidate(key));
    CHECK(s.peer.next().status == Status::rem_access_err);
    CHECK(s.owner_event() == EventType::qp_access_err);
  });
}

CARD_TEST(memory_extensions,
          "a key change is in force for the next request, and a retry does not repeat it") {
  const auto ordering = GENERATE(StrongOrdering::acknowledged, StrongOrdering::transmitted);
  const auto body = [](Scene& s) {
    const Key key = s.context.alloc_fast_region(16);
    std::array list{write_from(s, s.memory.key), s.fast_register(key), write_from(s, key)};
    for (std::size_t i = 0; i < list.size(); ++i) list.at(i).id = i;
    s.strike(PacketKind::write, Mishap::drop);
    require(s.owner.qp.post_sends(list), "post");
    for (const SendRequest& request : list) {
      const Completion done = s.owner.next();
      CHECK(done.id == request.id);
      CHECK(done.status == Status::success);
    }
  };
  Scene::play(with_ordering(card, ordering), body);
}

CARD_TEST(memory_extensions | infiniband,
          "a local invalidate overtakes a retry only if it is unfenced and waits for no ACK") {
  const auto ordering = GENERATE(StrongOrdering::acknowledged, StrongOrdering::transmitted);
  const bool fence = GENERATE(false, true);
  const auto body = [&](Scene& s) {
    const Key key = s.fast_region();
    std::array list{write_from(s, key), Scene::invalidate(key)};
    list[1].fence = fence;
    s.strike(PacketKind::write, Mishap::drop);
    require(s.owner.qp.post_sends(list), "post");
    const bool overtakes = ordering == StrongOrdering::transmitted && !fence;
    CHECK(s.owner.next().status == (overtakes ? Status::loc_prot_err : Status::success));
    CHECK(s.owner.next().status == (overtakes ? Status::wr_flush_err : Status::success));
    CHECK_FALSE(s.reaches(key));
  };
  Scene::play(with_ordering(card, ordering), body);
}

CARD_TEST(memory_extensions,
          "a key that is registered again reaches its new pages, not cached ones") {
  Scene::play(card, [](Scene& s) {
    const Key key = s.fast_region();
    s.by_peer(s.access(Opcode::rdma_read, key, 0, Scene::size));
    s.by_owner(Scene::invalidate(key));

    // Only the pages differ: the key and the addresses are the same.
    const Region old = std::exchange(s.memory, s.bench.b.patterned(Scene::size, all_rights, 9));
    SendRequest again = s.fast_register(key);
    again.fast_reg.iova = raw(old.address);
    s.by_owner(again);
    s.by_peer({.opcode = Opcode::rdma_read,
               .local = {s.buffer.whole()},
               .remote = {raw(old.address), key}});
    CHECK((s.bench.a.read(s.buffer) == s.bench.b.read(s.memory)));
  });
}

enum class Revocation { local_invalidate, remote_invalidate, rebind, deregister };

// Returns at the instant that the owner can know that the key is dead.
void revoke(Scene& s, Revocation how, Key key, const Ends& other) {
  if (how == Revocation::deregister) {
    return require(s.context.driver().deregister_region(key), "deregister");
  }
  if (how == Revocation::remote_invalidate) {
    other.b.post_receive({});
    other.a.post(Scene::send_with_invalidate(key));
  } else {
    other.b.post(how == Revocation::rebind ? s.bind({key}) : Scene::invalidate(key));
  }
  const std::array cqs{&other.b.cq};
  REQUIRE(s.context.wait({.cqs = cqs, .deadline = sim::now() + 1ms}));
}

CARD_TEST(memory_extensions | infiniband,
          "no DMA uses a key once its owner can see that it is dead") {
  using enum Revocation;
  const Revocation how = GENERATE(local_invalidate, remote_invalidate, rebind, deregister);
  const Opcode opcode = GENERATE(Opcode::rdma_write, Opcode::rdma_read);
  CAPTURE(how, opcode);
  // Reads of host memory queue up, and the key engine's own time hides nothing.
  BenchOptions options{.card = &card};
  options.node.pcie.memory_latency = 2us;
  options.node.card.invalidate = options.node.card.bind = options.node.card.command = Cycles{1};

  const auto body = [&](Scene& s) {
    constexpr std::uint8_t secret = 0xff;
    const Ends other = s.bench.connect();
    for (Time delay = 15us; delay < 25us; delay += 1700ns) {
      s.reconnect(s.ends, {});
      s.context.memory().fill(s.memory.address, Scene::size, 1);
      s.bench.a.context->memory().fill(s.buffer.address, Scene::size, 2);
      const Key key = how == rebind ? s.window(WindowType::one) : s.fast_region();
      const std::vector stream(16, s.access(opcode, key, 0, Scene::size));
      require(s.peer.qp.post_sends(stream), "post");
      sim::sleep_for(delay);

      revoke(s, how, key, other);
      s.context.memory().fill(s.memory.address, Scene::size, secret);
      s.bench.packets.clear();
      CHECK(other.b.cq.poll().value_or(Completion{}).status == Status::success);
      Status status = Status::success;
      while (status == Status::success) status = s.peer.next().status;
      CHECK(status == Status::rem_access_err);

      CHECK((s.bench.b.read(s.memory) == ByteVector(Scene::size, secret)));
      CHECK(std::ranges::none_of(s.bench.packets, [&](const SeenPacket& packet) {
        return std::ranges::count(packet.payload, secret) != 0;
      }));
    }
  };
  Scene::play(options, body);
}

CARD_TEST(memory_extensions | infiniband,
          "reads in flight delay a window's invalidation, and its region's deregistration") {
  constexpr Time memory_latency = 50us;
  BenchOptions options{.card = &card};
  options.node.pcie.memory_latency = memory_latency;
  const auto body = [&](Scene& s) {
    const Ends other = s.bench.connect();
    const Key region = s.region(all_rights);
    SendRequest bind = s.bind(s.context.alloc_window(WindowType::two));
    bind.bind.region = region;
    REQUIRE(other.b.complete(bind).status == Status::success);
    const SendRequest read = s.access(Opcode::rdma_read, bind.bind.rkey, 0, Scene::size);
    REQUIRE(other.a.complete(read).status == Status::success);
    // The first send has the card fetch both receives, so that the second waits for no DMA.
    other.b.post_receive({});
    other.b.post_receive({});
    REQUIRE(other.a.complete({}).status == Status::success);
    other.b.next();
    sim::sleep_for(1ms);

    const std::array list{read, Scene::send_with_invalidate(bind.bind.rkey)};
    require(other.a.qp.post_sends(list), "post");
    while (s.context.driver().deregister_region(region) == Errno::ebusy) {
    }
    REQUIRE(other.b.cq.has_completion());
    const auto invalidation = std::ranges::find_if(s.bench.packets, [](const SeenPacket& packet) {
      return packet.headers.invalidate_key.has_value();
    });
    CHECK(other.b.next().visible_at > invalidation->time + memory_latency);
  };
  Scene::play(options, body);
}

}  // namespace
}  // namespace hcasim::test
