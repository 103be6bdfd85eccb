// Registering, binding and invalidating, and when each is refused.
#include "tests/driver_shim/scene.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace verbs;
using hca::KeyFault;

struct BadChange {
  const char* name;
  KeyFault fault;
  SendRequest (*make)(Scene&);
  Features needs = any_card;
};

SendRequest bind_new(Scene& s, WindowType type = WindowType::two) {
  return s.bind(s.context.alloc_window(type));
}

SendRequest bind_to(Scene& s, Key region) {
  SendRequest request = bind_new(s);
  request.bind.region = region;
  return request;
}

SendRequest bind_range(Scene& s, std::int64_t offset, std::uint64_t length) {
  SendRequest request = bind_new(s);
  request.bind.address += static_cast<std::uint64_t>(offset);
  request.bind.length = length;
  return request;
}

const std::vector<BadChange> bad_changes{
    {"bind a window of another PD", KeyFault::wrong_domain,
     [](Scene& s) {
       return s.bind(s.context.alloc_window(WindowType::two, s.context.alloc_pd()));
     }},
    {"bind to a region of another PD", KeyFault::wrong_domain,
     [](Scene& s) { return bind_to(s, s.region(all_rights, s.context.alloc_pd())); }},
    {"bind without mw_bind", KeyFault::binding_not_permitted,
     [](Scene& s) { return bind_to(s, s.region(Access::local_write)); }},
    {"bind for writing to a read-only region", KeyFault::region_not_writable,
     [](Scene& s) { return bind_to(s, s.region(Access::mw_bind)); }},
    {"bind to a window", KeyFault::not_a_region,
     [](Scene& s) { return bind_to(s, s.window(WindowType::one)); }},
    {"bind to another tag", KeyFault::stale_tag,
     [](Scene& s) { return bind_to(s, hca::with_next_tag(s.memory.key)); }},
    {"bind before the start", KeyFault::out_of_bounds,
     [](Scene& s) { return bind_range(s, -1, 8); }},
    {"bind past the end", KeyFault::out_of_bounds,
     [](Scene& s) { return bind_range(s, 1, Scene::size); }},
    {"bind a range that wraps", KeyFault::out_of_bounds,
     [](Scene& s) { return bind_range(s, 8, UINT64_MAX); }},
    {"bind type 2 to nothing", KeyFault::empty_type_2_bind,
     [](Scene& s) { return bind_range(s, 0, 0); }},
    {"bind type 2 twice", KeyFault::still_valid,
     [](Scene& s) {
       return s.bind({s.window(WindowType::two), WindowType::two});
     }},
    {"bind type 1 as type 2", KeyFault::wrong_window_type,
     [](Scene& s) {
       return s.bind({s.window(WindowType::one), WindowType::two});
     }},
    {"bind a region", KeyFault::not_a_window, [](Scene& s) { return s.bind({s.memory.key}); }},
    {"bind type 1 zero-based", KeyFault::zero_based_type_1,
     [](Scene& s) {
       SendRequest request = bind_new(s, WindowType::one);
       request.bind.zero_based = true;
       return request;
     }},
    {"fast-register an unknown key", KeyFault::unknown_key,
     [](Scene& s) { return s.fast_register(Key{0x00777700}); }},
    {"fast-register twice", KeyFault::still_valid,
     [](Scene& s) { return s.fast_register(hca::with_next_tag(s.fast_region())); }},
    {"fast-register an ordinary region", KeyFault::not_a_fast_region,
     [](Scene& s) { return s.fast_register(s.memory.key); }},
    {"fast-register in another PD", KeyFault::wrong_domain,
     [](Scene& s) {
       return s.fast_register(s.context.alloc_fast_region(16, s.context.alloc_pd()));
     }},
    {"fast-register too many pages", KeyFault::bad_page_list,
     [](Scene& s) { return s.fast_register(s.context.alloc_fast_region(8)); }},
    {"fast-register remote_write alone", KeyFault::remote_write_alone,
     [](Scene& s) {
       return s.fast_register(s.context.alloc_fast_region(16), Access::remote_write);
     }},
};

void expect_refusal(Scene& s, const End& end, SendRequest request, KeyFault fault) {
  request.signaled = false;
  CHECK(s.fails_with(end.complete(request).status, Status::mw_bind_err));
  CHECK(end.state() == QpState::error);
  CHECK(s.faults == std::vector{fault});
  CHECK(s.bench.packets.empty());
}

CARD_TEST(windows | memory_extensions,
          "a bad bind or fast registration fails, and gives no new key") {
  const BadChange bad = GENERATE_REF(from_range(rows_for(card, bad_changes)));
  CAPTURE(bad.name);
  Scene::play(card, [&](Scene& s) {
    const SendRequest request = bad.make(s);
    expect_refusal(s, s.owner, request, bad.fault);
    const Key key = request.opcode == Opcode::bind_mw ? request.bind.rkey : request.fast_reg.key;
    CHECK(s.reaches(key) == (key == s.memory.key));
  });
}

CARD_TEST(connectx, "only a privileged QP may fast-register") {
  Scene::play(card, [](Scene& s) {
    expect_refusal(s, s.bench.connect().b, s.fast_register(s.context.alloc_fast_region(16)),
                   KeyFault::qp_not_privileged);
  });
}

// mlx4 cannot express such a region, so this goes to the rule itself.
TEST_CASE("no window binds to a zero-based region") {
  const hca::KeyEntry region{
      .state = hca::KeyState::valid, .access = all_rights, .length = 8, .zero_based = true};
  CHECK(hca::check_parent(region, {}, {.length = 8}) == KeyFault::region_zero_based);
}

struct Invalidation {
  Key key;
  std::optional<Key> survivor;  // that must still reach memory afterwards
};

struct BadInvalidation {
  const char* name;
  KeyFault fault;
  Invalidation (*make)(Scene&);
  Features needs = any_card;
};

Invalidation in_vain(Key key) { return {key, key}; }

const std::vector<BadInvalidation> bad_invalidations{
    {"an unknown key", KeyFault::unknown_key, [](Scene&) { return Invalidation{Key{0x00777700}}; }},
    {"an ordinary region", KeyFault::cannot_be_invalidated,
     [](Scene& s) { return in_vain(s.memory.key); }, infiniband},
    {"a region without remote rights", KeyFault::cannot_be_invalidated,
     [](Scene& s) { return Invalidation{s.region(Access::local_write)}; }},
    {"the DMA region", KeyFault::cannot_be_invalidated,
     [](Scene& s) {
       return Invalidation{*s.context.driver().register_dma_region(s.context.pd(), all_rights)};
     },
     infiniband},
    {"a type 1 window", KeyFault::cannot_be_invalidated,
     [](Scene& s) { return in_vain(s.window(WindowType::one)); }, infiniband},
    {"a region with a window", KeyFault::windows_bound,
     [](Scene& s) {
       const Key key = s.physical_region();
       s.by_owner(bind_to(s, key));
       return in_vain(key);
     }},
    {"another tag", KeyFault::stale_tag,
     [](Scene& s) {
       const Key key = s.fast_region();
       return Invalidation{hca::with_next_tag(key), key};
     }},
    {"a region of another PD", KeyFault::wrong_domain,
     [](Scene& s) { return Invalidation{s.physical_region(s.context.alloc_pd())}; }},
    {"a free window of another PD", KeyFault::wrong_domain,
     [](Scene& s) {
       return Invalidation{s.context.alloc_window(WindowType::two, s.context.alloc_pd()).rkey};
     }},
    {"a window of another QP", KeyFault::wrong_qp,
     [](Scene& s) {
       const SendRequest bind = bind_new(s);
       REQUIRE(s.bench.connect().b.complete(bind).status == Status::success);
       return Invalidation{bind.bind.rkey};
     }},
};

CARD_TEST(windows | memory_extensions,
          "a bad invalidation fails at the owner, and leaves the key as it was") {
  const BadInvalidation bad = GENERATE_REF(from_range(rows_for(card, bad_invalidations)));
  CAPTURE(bad.name);
  Scene::play(card, [&](Scene& s) {
    const Invalidation local = bad.make(s);
    expect_refusal(s, s.owner, Scene::invalidate(local.key), bad.fault);
    if (local.survivor) CHECK(s.reaches(*local.survivor));
  });
  Scene::play(card, [&](Scene& s) {
    const Invalidation remote = bad.make(s);
    s.owner.post_receive(s.memory.whole());
    const Status sent = s.peer.complete(Scene::send_with_invalidate(remote.key)).status;
    if (has(card, infiniband)) CHECK(sent == Status::retry_exc_err);
    CHECK(s.fails_with(s.owner.next().status, Status::rem_inv_req_err));
    CHECK(s.owner.state() == QpState::error);
    CHECK(s.faults == std::vector{bad.fault});
    if (remote.survivor) CHECK(s.reaches(*remote.survivor));
  });
}

CARD_TEST(connectx, "what the sender of a refused invalidation sees is a parameter") {
  using enum hca::RefusedInvalidate;
  const auto answer =
      GENERATE(std::pair{silence, Status::retry_exc_err}, std::pair{nak, Status::rem_access_err},
               std::pair{ack, Status::success});
  BenchOptions options{.card = &card};
  options.node.card.refused_invalidate = answer.first;
  const auto body = [&](Scene& s) {
    s.owner.post_receive(s.memory.whole());
    CHECK(s.peer.complete(Scene::send_with_invalidate(s.memory.key)).status == answer.second);
    CHECK(s.naks() == (answer.first == nak ? std::vector{0x62} : std::vector<int>{}));
    CHECK(s.owner.next().status == Status::rem_inv_req_err);
  };
  Scene::play(options, body);
}

CARD_TEST(windows | memory_extensions,
          "fast regions, physical regions and type 2 windows are invalidated from either end") {
  const bool remotely = GENERATE(false, true);
  Scene::play(card, [&](Scene& s) {
    // The window comes first, while its QP is still the owner's.
    for (const Key key : {s.window(WindowType::two), s.fast_region(), s.physical_region()}) {
      CHECK(s.reaches(key));
      // The second time, the key is free, which is no error.
      for (int time = 0; time < 2; ++time) {
        if (remotely) {
          s.owner.post_receive(s.memory.whole());
          s.by_peer(Scene::send_with_invalidate(key));
          CHECK(s.owner.next().invalidated == key);
        } else {
          s.by_owner(Scene::invalidate(key));
        }
        CHECK_FALSE(s.reaches(key));
      }
    }
  });
}

CARD_TEST(windows | memory_extensions,
          "a type 1 bind replaces the old key, and an empty one unbinds") {
  Scene::play(card, [](Scene& s) {
    Window window = s.context.alloc_window(WindowType::one);
    // The region itself grants no remote right.
    const Region region = s.context.register_region(s.memory.address, 8, Access::mw_bind);
    for (const std::uint64_t length : {8, 8, 0}) {
      const Key old = window.rkey;
      const Bind bind{
          .address = raw(region.address), .length = length, .access = Access::remote_read};
      REQUIRE(s.owner.qp.bind_mw(window, region, {.bind = bind}) == Errno::ok);
      CHECK(s.owner.next().opcode == CompletionOpcode::bind_mw);
      CHECK(window.rkey == hca::with_next_tag(old));
      CHECK_FALSE(s.reaches(old));
      CHECK(s.reaches(window.rkey) == (length != 0));
    }
    CHECK(s.context.driver().deregister_region(region.key) == Errno::ok);
  });
}

CARD_TEST(windows | memory_extensions, "the verbs refuse what they can see is wrong") {
  Scene::play(card, [](Scene& s) {
    Driver& driver = s.context.driver();
    for (const Access rights : {Access::remote_write, Access::remote_atomic}) {
      const RegionSpec spec{s.context.pd(), s.memory.address, 8, raw(s.memory.address), rights};
      CHECK(driver.register_region(spec).error() == Errno::einval);
    }
    Window type_2 = s.context.alloc_window(WindowType::two);
    CHECK(s.owner.qp.bind_mw(type_2, s.memory, {}) == Errno::einval);

    const Pd pd = s.context.alloc_pd();
    Window foreign = s.context.alloc_window(WindowType::one, pd);
    CHECK(s.owner.qp.bind_mw(foreign, s.memory, {}) == Errno::eperm);
    CHECK(driver.dealloc_pd(pd) == Errno::ebusy);
    REQUIRE(driver.dealloc_window(foreign.rkey) == Errno::ok);
    const Key region = s.region(all_rights, pd);
    CHECK(driver.dealloc_pd(pd) == Errno::ebusy);
    REQUIRE(driver.deregister_region(region) == Errno::ok);
    Qp& qp = Bench::make_end(s.bench.b, {.pd = pd}).qp;
    CHECK(driver.dealloc_pd(pd) == Errno::ebusy);
    REQUIRE(s.context.destroy(qp) == Errno::ok);
    CHECK(driver.dealloc_pd(pd) == Errno::ok);
  });
}

CARD_TEST(windows | memory_extensions, "a bound window holds its region, and not its QP") {
  const WindowType type = GENERATE(WindowType::one, WindowType::two);
  Scene::play(card, [&](Scene& s) {
    Driver& driver = s.context.driver();
    const Key window = s.window(type);
    CHECK(driver.deregister_region(s.memory.key) == Errno::ebusy);
    CHECK(s.reaches(window));
    REQUIRE(driver.dealloc_window(window) == Errno::ok);
    CHECK_FALSE(s.reaches(window));

    const Key orphan = s.window(type);
    CHECK(s.context.destroy(s.owner.qp) == Errno::ok);
    CHECK(driver.deregister_region(s.memory.key) == Errno::ebusy);
    CHECK(driver.dealloc_window(orphan) == Errno::ok);
    CHECK(driver.deregister_region(s.memory.key) == Errno::ok);
  });
}

}  // namespace
}  // namespace hcasim::test
