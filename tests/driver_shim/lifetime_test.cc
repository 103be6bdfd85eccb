#include "driver_shim/i40iw/geometry.h"
#include "tests/driver_shim/scene.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace verbs;

// A program that only the driver knows of. It counts what is pinned, and can refuse writes.
struct BareProgram final : host::AddressSpace, EventSink {
  BareProgram(Node& node, const Card& card)
      : is_iwarp{has(card, iwarp)},
        memory{node.host.address_space()},
        driver{node.driver()},
        id{require(driver.open_context(*this, *this), "open a context").id},
        pd{require(driver.alloc_pd(id), "allocate a PD")} {}

  std::optional<std::vector<host::BusAddress>> pin(host::VirtualAddress address,
                                                   std::uint64_t length, host::Pin use) override {
    if (read_only && use == host::Pin::writable) return std::nullopt;
    auto pages = memory.pin(address, length, use);
    if (pages) ++pins;
    return pages;
  }
  void unpin(host::VirtualAddress /*address*/, std::uint64_t /*length*/) override { --pins; }
  void on_completion_event(Cqn /*cqn*/) override {}
  void on_async_event(const AsyncEvent& /*event*/) override {}

  Result<Key> region(Access access) const {
    return driver.register_region({pd, scratch, 64, raw(scratch), access});
  }
  Result<Cqn> cq() const { return driver.create_cq({id, 2, scratch, scratch + 512}); }
  Result<Srqn> srq(std::optional<SrqSpec::Xrc> xrc = {}) const {
    return driver.create_srq({pd, {1, 6}, scratch, scratch + 512, xrc});
  }
  Result<Qpn> qp(Cqn cqn, std::optional<Srqn> srqn = {}) const {
    return driver.create_qp(
        {.pd = pd,
         .service = is_iwarp ? Service::rc : Service::ud,
         .send_cq = cqn,
         .receive_cq = cqn,
         .send = is_iwarp ? RingShape{2, i40iw::log_quantum_bytes} : RingShape{2, 6},
         .receive = is_iwarp ? RingShape{2, i40iw::log_receive_wqe_bytes} : RingShape{2, 6},
         .buffer = scratch,
         .doorbell_record = scratch + 512,
         .srq = srqn});
  }

  bool is_iwarp;
  host::SimulatedAddressSpace& memory;
  Driver& driver;
  ContextId id;
  Pd pd;
  host::VirtualAddress scratch = memory.allocate(4 * host::page_size, 0xff);
  bool read_only = false;
  std::int64_t pins = 0;
};

template <typename Make>
std::uint32_t made_until_full(Make make) {
  std::uint32_t count = 0;
  Errno outcome = make().error();
  for (; outcome == Errno::ok; outcome = make().error()) ++count;
  CHECK(outcome == Errno::enomem);
  return count;
}

BENCH_TEST(any_card, "closing a context frees all that it holds") {
  run([&] {
    BareProgram program{a, card};
    Driver& driver = program.driver;
    const Cqn cq = *program.cq();
    const std::optional<Srqn> srq = has(card, srqs) ? std::optional{*program.srq()} : std::nullopt;
    const Qpn qp = *program.qp(cq, srq);
    REQUIRE(program.region(Access::local_write | Access::remote_write));
    if (has(card, windows)) REQUIRE(driver.alloc_window(program.pd, WindowType::one));
    if (has(card, infiniband)) {
      REQUIRE(driver.modify_qp(qp, initial(Service::ud, {})) == Errno::ok);
      REQUIRE(driver.attach_multicast(qp, {0xff12ULL << 48, 1}, Lid{0xc001}) == Errno::ok);
    }
    CHECK(driver.destroy_cq(cq) == Errno::ebusy);
    CHECK(driver.dealloc_pd(program.pd) == Errno::ebusy);

    REQUIRE(driver.close_context(program.id) == Errno::ok);
    CHECK(program.pins == 0);
    CHECK(driver.query_qp(qp).error() == Errno::einval);
    CHECK(driver.destroy_cq(cq) == Errno::einval);
    CHECK(driver.close_context(program.id) == Errno::einval);
    // The card has let go of them too, so their numbers can be used again. The X722's driver
    // takes fresh numbers first.
    const BareProgram next{a, card};
    CHECK((*next.cq() == cq) == has(card, infiniband));
    if (srq) CHECK(*next.srq() == *srq);
  });
}

BENCH_TEST(connectx, "closing a context frees its XRC objects") {
  run([&] {
    BareProgram program{a, card};
    Driver& driver = program.driver;
    const Xrcd domain = *driver.alloc_xrcd(program.id);
    const Qpn receiver = *driver.create_xrc_receive_qp(program.id, domain);
    REQUIRE(program.srq(SrqSpec::Xrc{domain, *program.cq()}));

    REQUIRE(driver.close_context(program.id) == Errno::ok);
    CHECK(program.pins == 0);
    CHECK(driver.query_qp(receiver).error() == Errno::einval);
    const BareProgram next{a, card};
    CHECK(*driver.alloc_xrcd(next.id) == domain);
  });
}

CARD_TEST(any_card,
          "the peer of a program that dies, even with windows bound, loses its connection") {
  Scene::play(card, [&](Scene& s) {
    Key key = s.memory.key;
    if (has(card, windows)) key = s.window(WindowType::one);
    if (s.context.attributes().type_2_windows) key = s.window(WindowType::two);
    REQUIRE(s.context.driver().close_context(s.context.info().id) == Errno::ok);
    // TCP tells the peer, with a RST. On InfiniBand it runs out of retries.
    CHECK(s.peer.complete(s.access(Opcode::rdma_read, key)).status ==
          (has(card, iwarp) ? Status::wr_flush_err : Status::retry_exc_err));
    Context& next = s.bench.b.device->open_context();
    for (int n = 0; n < 4; ++n) CHECK_NOTHROW(next.make_region(8));
  });
}

BENCH_TEST(any_card, "a context cannot use the queues of another") {
  run([&] {
    const BareProgram one{a, card};
    const BareProgram other{a, card};
    CHECK(other.qp(*other.cq()).error() == Errno::ok);
    CHECK(other.qp(*one.cq()).error() == Errno::einval);
    if (has(card, srqs)) CHECK(other.qp(*other.cq(), *one.srq()).error() == Errno::einval);
    if (has(card, connectx)) {
      CHECK(other.srq(SrqSpec::Xrc{*one.driver.alloc_xrcd(one.id), *other.cq()}).error() ==
            Errno::einval);
      CHECK(one.driver.reregister_region(*one.region({}), {.pd = other.pd}) == Errno::einval);
    }
  });
}

BENCH_TEST(any_card, "the card is never let write to read-only memory") {
  run([&] {
    BareProgram program{a, card};
    program.read_only = true;
    CHECK(program.region(Access::local_write).error() == Errno::efault);
    CHECK(program.region(Access::mw_bind).error() == Errno::efault);
    CHECK(program.cq().error() == Errno::efault);
    CHECK(program.pins == 0);
    const Key key = *program.region(Access::remote_read);
    CHECK(program.driver.reregister_region(key, {.access = Access::local_write}) ==
          (has(card, connectx) ? Errno::eperm : Errno::eopnotsupp));
  });
}

CARD_TEST(connectx, "re-registration changes a region's rights, range and PD under the same key") {
  Scene::play(card, [](Scene& s) {
    Driver& driver = s.context.driver();
    const Key key = s.region(Access::none);
    CHECK_FALSE(s.reaches(key));
    REQUIRE(driver.reregister_region(key, {.access = all_rights}) == Errno::ok);
    CHECK(s.reaches(key));

    const Region moved = s.bench.b.patterned(8, all_rights, 77);
    const RegionChange::Range range{moved.address, 8, raw(s.memory.address)};
    REQUIRE(driver.reregister_region(key, {.range = range}) == Errno::ok);
    s.by_peer(s.access(Opcode::rdma_read, key));
    CHECK(s.bench.a.read(s.buffer.address, 8) == s.bench.b.read(moved));

    const Pd pd = s.context.alloc_pd();
    REQUIRE(driver.reregister_region(key, {.pd = pd}) == Errno::ok);
    CHECK_FALSE(s.reaches(key));
    CHECK(driver.dealloc_pd(pd) == Errno::ebusy);
  });
}

CARD_TEST(connectx, "a refused re-registration leaves the region as it was") {
  Scene::play(card, [](Scene& s) {
    Driver& driver = s.context.driver();
    const Key key = s.memory.key;
    CHECK(driver.reregister_region(key, {.access = Access::remote_write}) == Errno::einval);
    CHECK(driver.reregister_region(key, {.range = RegionChange::Range{.length = 8}}) ==
          Errno::efault);
    const Key window = s.window(WindowType::one);
    CHECK(driver.reregister_region(key, {.access = Access::none}) == Errno::ebusy);
    CHECK(driver.reregister_region(window, {.access = Access::none}) == Errno::einval);
    CHECK(s.reaches(key));
  });
}

BENCH_TEST(connectx, "each table fills to the limit that the card reports", "[slow]") {
  run([&] {
    REQUIRE(a.driver().close_context(a.context->info().id) == Errno::ok);
    BareProgram program{a, card};
    const DeviceAttributes& most = program.driver.attributes();
    const Cqn cq = *program.cq();
    CHECK(made_until_full([&] { return program.driver.alloc_pd(program.id); }) == most.max_pd - 1);
    CHECK(made_until_full([&] { return program.cq(); }) == most.max_cq - 1);
    CHECK(made_until_full([&] { return program.srq(); }) == most.max_srq);
    CHECK(made_until_full([&] { return program.qp(cq); }) == most.max_qp);
    CHECK(made_until_full([&] { return program.region({}); }) == most.max_mr);
    REQUIRE(program.driver.close_context(program.id) == Errno::ok);
    CHECK(program.pins == 0);
    CHECK(made_until_full([&] { return program.driver.open_context(program, program); }) == 896);
  });
}

}  // namespace
}  // namespace hcasim::test
