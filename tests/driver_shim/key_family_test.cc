// What only some families can do with keys: FMRs, and iWARP's kinds of invalidation.
#include "tests/driver_shim/scene.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace verbs;

CARD_TEST(fmrs, "an FMR reaches its latest pages, and no old key outlives the unmapping") {
  Scene::play(card, [](Scene& s) {
    Driver& driver = s.context.driver();
    std::vector<Key> keys{
        require(driver.alloc_fmr({.pd = s.context.pd(),
                                  .access = Access::local_write | hca::remote_rights,
                                  .max_pages = 16}),
                "allocate")};
    CHECK_FALSE(s.reaches(keys.back()));
    for (std::uint8_t seed = 10; seed < 13; ++seed) {
      const Region pages = s.bench.b.patterned(Scene::size, all_rights, seed);
      const auto list = s.context.memory().pin(pages.address, Scene::size, host::Pin::writable);
      keys.push_back(require(driver.map_fmr(keys.back(), *list, raw(s.memory.address)), "map"));
      s.by_peer(s.access(Opcode::rdma_read, keys.back(), 0, Scene::size));
      CHECK((s.bench.a.read(s.buffer) == s.bench.b.read(pages)));
    }
    REQUIRE(driver.unmap_fmrs({&keys.back(), 1}) == Errno::ok);
    for (const Key key : keys) CHECK_FALSE(s.reaches(key));
    CHECK(driver.deregister_region(keys.back()) == Errno::ok);
  });
}

CARD_TEST(read_with_invalidate, "a read with invalidate fills its sink, and leaves it dead") {
  Scene::play(card, [](Scene& s) {
    const Key key = s.fast_region();
    s.by_owner({.opcode = Opcode::rdma_read,
                .local = {{raw(s.memory.address), Scene::size, key}},
                .remote = s.buffer.remote(),
                .invalidate_sink = true});
    CHECK((s.bench.b.read(s.memory) == s.bench.a.read(s.buffer)));
    CHECK_FALSE(s.reaches(key));
    s.by_owner(s.fast_register(key));
    CHECK(s.reaches(key));
  });
}

CARD_TEST(iwarp, "on iWARP an ordinary region and a type 1 window can be invalidated") {
  Scene::play(card, [](Scene& s) {
    for (const Key key : {s.region(all_rights), s.window(WindowType::one)}) {
      CHECK(s.reaches(key));
      s.by_owner(Scene::invalidate(key));
      CHECK_FALSE(s.reaches(key));
    }
  });
}

CARD_TEST(iwarp, "on iWARP a peer cannot invalidate a key that has no remote rights") {
  Scene::play(card, [](Scene& s) {
    const Key key = s.context.alloc_fast_region(16);
    s.by_owner(s.fast_register(key, Access::local_write));
    s.owner.post_receive(s.memory.whole());
    s.peer.post(Scene::send_with_invalidate(key));
    CHECK(s.owner.next().status != Status::success);
    CHECK(s.faults == std::vector{hca::KeyFault::no_remote_rights});
  });
}

}  // namespace
}  // namespace hcasim::test
