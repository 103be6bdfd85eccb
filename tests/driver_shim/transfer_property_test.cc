// Random sends, writes and reads over a bad network, against plain copies of both memories.
#include <algorithm>
#include <array>

#include "sim/random.h"
#include "tests/driver_shim/scene.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;

// The peer posts batches through a key that the owner keeps replacing. Each request of a batch has
// its own part of both memories, so there is one right answer.
class TransferTrial {
 public:
  TransferTrial(Scene& scene, std::uint64_t seed)
      : scene_{scene}, random_{seed, 0}, key_{scene.region(all_rights)} {
    const std::array<fabric::Fault, 4> faults{
        fabric::RandomFault{.mishap = fabric::Mishap::delay, .rate = 0.02, .delay = 5us},
        fabric::RandomFault{.mishap = fabric::Mishap::drop, .rate = 0.03},
        fabric::RandomFault{.mishap = fabric::Mishap::corrupt, .rate = 0.01},
        fabric::RandomFault{.mishap = fabric::Mishap::duplicate, .rate = 0.05}};
    scene.reconnect(scene.ends, {.timeout = 6});
    scene.bench.network.arm_faults(faults);
  }

  void play_batch() {
    near_ = scramble(scene_.bench.b, scene_.memory);
    far_ = scramble(scene_.bench.a, scene_.buffer);
    std::vector<SendRequest> batch;
    for (std::uint32_t count = 1 + below(parts); batch.size() < count;) {
      batch.push_back(plan(batch.size()));
    }
    // It follows all the others, so its completion shows that they have landed.
    batch.push_back(scene_.access(Opcode::rdma_read, key_, 0, 0));
    batch.back().id = parts;
    for (std::span<const SendRequest> left = batch; !left.empty();) {
      const std::size_t count = 1 + below(left.size());
      require(scene_.peer.qp.post_sends(left.first(count)), "post");
      left = left.subspan(count);
      sim::sleep_for(below(3000) * 1ns);
    }
    check_completions(batch);
    check_memory();
  }

  // No byte moves through the old key.
  void replace_key() {
    const Key dead = std::exchange(key_, scene_.region(all_rights));
    sim::sleep_for(1ms);  // a duplicate of a read could still come
    require(scene_.context.driver().deregister_region(dead), "deregister");
    near_ = scramble(scene_.bench.b, scene_.memory);
    scene_.peer.post(scene_.access(Opcode::rdma_write, dead, 0, 1 + below(part_bytes)));
    scene_.peer.post(scene_.access(Opcode::rdma_read, key_));
    scene_.peer.next();
    REQUIRE(scene_.peer.next().status != Status::success);
    check_memory();
    sim::sleep_for(100us);
    scene_.reconnect(scene_.ends, {.timeout = 6});
  }

 private:
  static constexpr std::uint32_t parts = 12;
  static constexpr std::uint32_t part_bytes = Scene::size / parts;

  std::uint32_t below(std::uint64_t bound) {
    return static_cast<std::uint32_t>(random_.below(bound));
  }

  ByteVector scramble(const Node& node, const Region& region) {
    ByteVector bytes(region.length);
    const std::uint32_t step = 1 + 2 * below(128);
    std::uint32_t value = below(251);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(value = (value + step) % 257);
    node.context->memory().write(region.address, bytes);
    return bytes;
  }

  SendRequest plan(std::size_t id) {
    constexpr std::array opcodes{Opcode::send, Opcode::rdma_write, Opcode::rdma_read};
    const Opcode opcode = opcodes.at(below(opcodes.size()));
    const std::uint32_t length = 1 + below(random_.chance(0.5) ? 64 : part_bytes);
    const std::size_t from = id * part_bytes + below(part_bytes - length + 1);
    const std::size_t to = id * part_bytes + below(part_bytes - length + 1);
    SendRequest request{.id = id,
                        .opcode = opcode,
                        .local = {scene_.buffer.sge(from, length)},
                        .remote = {raw(scene_.memory.address) + to, key_},
                        .signaled = random_.chance(0.5),
                        .fence = random_.chance(0.1)};
    if (opcode == Opcode::rdma_read) {
      std::copy_n(&near_[to], length, &far_[from]);
      return request;
    }
    std::copy_n(&far_[from], length, &near_[to]);
    if (const std::uint32_t split = below(length); split != 0 && random_.chance(0.5)) {
      request.local = {scene_.buffer.sge(from, split),
                       scene_.buffer.sge(from + split, length - split)};
    }
    if (opcode == Opcode::send) scene_.owner.post_receive(scene_.memory.sge(to, length), id);
    return request;
  }

  void check_completions(const std::vector<SendRequest>& batch) const {
    for (const SendRequest& request : batch) {
      CAPTURE(request.id, request.opcode);
      if (request.signaled) {
        const Completion done = scene_.peer.next();
        REQUIRE(done.status == Status::success);
        REQUIRE(done.id == request.id);
      }
      if (request.opcode != Opcode::send) continue;
      const Completion received = scene_.owner.next();
      REQUIRE(received.id == request.id);
      REQUIRE(received.length == total_length(request.local));
    }
  }

  void check_memory() const {
    sim::sleep_for(20us);
    REQUIRE_FALSE((scene_.peer.cq.has_completion() || scene_.owner.cq.has_completion()));
    REQUIRE((scene_.bench.b.read(scene_.memory) == near_));
    REQUIRE((scene_.bench.a.read(scene_.buffer) == far_));
    scene_.bench.packets.clear();
  }

  Scene& scene_;
  sim::Random random_;
  Key key_;
  ByteVector near_;  // what the owner's memory should hold
  ByteVector far_;   // and the peer's
};

void try_transfers(const Card& card, std::uint64_t seed) {
  CAPTURE(seed);
  BenchOptions options{.card = &card, .seed = seed};
  if (seed % 2 == 1) options.node.card.mpt_cache_entries = options.node.card.mtt_cache_entries = 8;
  Scene::play(options, [&](Scene& scene) {
    TransferTrial trial{scene, seed};
    for (int batch = 1; batch <= 40; ++batch) {
      CAPTURE(batch);
      trial.play_batch();
      if (batch % 15 == 0) trial.replace_key();
    }
  });
}

CARD_TEST(any_card, "every message arrives once and whole, whatever the network does") {
  try_transfers(card, GENERATE(range(0, 4)));
}

CARD_TEST(any_card, "the transfer property holds for many more seeds", "[.soak]") {
  try_transfers(card, GENERATE(range(4, 250)));
}

}  // namespace
}  // namespace hcasim::test
