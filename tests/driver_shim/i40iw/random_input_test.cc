// Whatever software writes, the card survives, and still serves its other QPs.
#include "sim/random.h"
#include "tests/driver_shim/i40iw/rig.h"

namespace hcasim::i40iw::test {
namespace {

struct Noise : Rig {
  // Mostly values that get past the first check.
  std::uint64_t some_word() {
    switch (random.below(5)) {
      case 0: return random.next();
      case 1: return raw(region.address) + random.below(region.length);
      case 2: return some_key() << 32 | random.below(5000);
      case 3: return some_key() << 32 | some_key();
      default: return random.below(5000);
    }
  }

  std::uint64_t some_key() { return raw(keys.at(random.below(keys.size()))); }

  WordList some_quanta(std::uint32_t count) {
    WordList words;
    for (std::uint32_t n = 0; n < count; ++n) {
      words.insert(words.end(), {some_word(), some_word(), some_word()});
      const std::uint64_t flags = random.next() & random.next() & 0x7fff'f3c0'0000'0000;
      words.push_back(random.chance(0.1)
                          ? random.next()
                          : 1ULL << 63 | flags | random.below(14) << 32 | some_key());
    }
    return words;
  }

  void store_at_random(const End& end) {
    const std::array offsets{SendDoorbell::offset, CqDoorbell::offset, random.next()};
    const std::array values{random.next(), std::uint64_t{raw(end.qp.number())},
                            std::uint64_t{raw(end.cq.number())}};
    const ByteVector value = bytes_of({values.at(random.below(3))});
    a.host.pcie().mmio_write(register_bar, offsets.at(random.below(3)),
                             ConstBytes{value}.first(random.chance(0.8) ? 4 : 8));
  }

  sim::Random random{1, 0};
  Region region;
  std::vector<Key> keys;
};

TEST_CASE_METHOD(Noise, "random WQEs, shadow areas and doorbells never break the card") {
  run([&] {
    const Ends bystander = connect();
    const Region source = b.patterned(8 * KiB, all_rights, 3);
    region = a.patterned(16 * KiB);
    for (int round = 0; round < 400; ++round) {
      keys = {region.key,
              source.key,
              a.context->alloc_fast_region(4),
              a.context->alloc_window(WindowType::one).rkey,
              a.context->alloc_window(WindowType::two).rkey,
              Key{0}};
      const Ends ends = privileged_pair();
      const QpSpec& qp = spec_of(ends.a.qp);
      const CqSpec& cq = spec_of(ends.a.cq);
      a.context->memory().write(qp.buffer + receive_ring_offset(qp), bytes_of(some_quanta(8)));
      a.context->memory().write(cq.buffer + shadow_offset(cq), bytes_of(some_quanta(2)));
      for (int n = 0; n < 4; ++n) ends.b.post_receive(source.whole());
      ends.b.post({.local = {source.sge(0, static_cast<std::uint32_t>(random.below(3000)))}});
      for (int n = 0; n < 4; ++n) store_at_random(ends.a);
      post_raw(a, ends.a.qp, 1, some_quanta(6));
      REQUIRE(a.context->destroy(ends.a.qp) == Errno::ok);
    }
    CHECK(at_a.size() > 200);

    const Region fresh = a.patterned(100, all_rights, 5);
    const Region target = b.patterned(100);
    CHECK(bystander.a.complete(write_to(fresh.whole(), target.remote())).status == Status::success);
    sim::sleep_for(10us);
    CHECK(b.read(target) == a.read(fresh));
  });
}

}  // namespace
}  // namespace hcasim::i40iw::test
