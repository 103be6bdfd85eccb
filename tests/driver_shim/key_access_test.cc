// What a key must be to reach memory, and how each refusal shows.
#include "tests/driver_shim/scene.h"
#include "tests/support/printing.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;
using hca::KeyFault;

struct BadKey {
  const char* name;
  KeyFault fault;
  Key (*make)(Scene&);
};

// These are of no use as an lkey or as an rkey, for the last 8 bytes of the memory.
const std::vector<BadKey> useless_keys{
    {"never allocated", KeyFault::unknown_key, [](Scene&) { return Key{0x00777700}; }},
    {"beyond the table", KeyFault::unknown_key, [](Scene&) { return Key{0xffffffff}; }},
    {"another tag", KeyFault::stale_tag, [](Scene& s) { return hca::with_next_tag(s.memory.key); }},
    {"another PD", KeyFault::wrong_domain,
     [](Scene& s) { return s.region(all_rights, s.context.alloc_pd()); }},
    {"a byte too short", KeyFault::out_of_bounds,
     [](Scene& s) {
       return s.context.register_region(s.memory.address, Scene::size - 1, all_rights).key;
     }},
    {"a byte too late", KeyFault::out_of_bounds,
     [](Scene& s) {
       return s.context.register_region(s.memory.address + (Scene::size - 7), 7, all_rights).key;
     }},
    {"not yet fast-registered", KeyFault::not_valid,
     [](Scene& s) { return s.context.alloc_fast_region(16); }},
    {"an unbound window", KeyFault::not_valid,
     [](Scene& s) { return s.context.alloc_window(WindowType::one).rkey; }},
    {"used, then invalidated", KeyFault::not_valid,
     [](Scene& s) {
       const Key key = s.fast_region();
       s.by_peer(s.access(Opcode::rdma_read, key));
       s.by_owner(Scene::invalidate(key));
       return key;
     }},
    {"used, then deregistered", KeyFault::unknown_key,
     [](Scene& s) {
       const Key key = s.region(all_rights);
       s.by_peer(s.access(Opcode::rdma_read, key));
       require(s.context.driver().deregister_region(key), "deregister");
       s.region(all_rights);
       return key;
     }},
};

constexpr std::uint32_t last_word = Scene::size - 8;

// Notices any change to either side's memory.
struct Snapshot {
  explicit Snapshot(const Scene& s)
      : memory{s.bench.b.read(s.memory)}, buffer{s.bench.a.read(s.buffer)} {}
  bool operator==(const Snapshot&) const = default;

  ByteVector memory;
  ByteVector buffer;
};

// Even an unsignalled request reports its error, and the next is flushed.
void expect_failure(const End& end, SendRequest request, Status status) {
  request.signaled = false;
  CHECK(end.complete(request).status == status);
  CHECK(end.state() == QpState::error);
  CHECK(end.complete({}).status == Status::wr_flush_err);
}

void expect_access_error(Scene& s, const SendRequest& request, KeyFault fault) {
  const Snapshot before{s};
  expect_failure(s.peer, request, Status::rem_access_err);
  CHECK(s.naks() == std::vector{0x62});
  CHECK(s.owner_event() == EventType::qp_access_err);
  CHECK(s.owner.state() == QpState::error);
  CHECK(s.faults == std::vector{fault});
  CHECK((Snapshot{s} == before));
}

void expect_local_error(Scene& s, Opcode opcode, Key key, KeyFault fault) {
  const Snapshot before{s};
  const Sge sge{raw(s.memory.address) + last_word, 8, key};
  expect_failure(s.owner, {.opcode = opcode, .local = {sge}, .remote = s.buffer.remote()},
                 Status::loc_prot_err);
  CHECK(s.naks().empty());
  CHECK(s.peer.state() == QpState::rts);
  CHECK(s.faults == std::vector{fault});
  CHECK((Snapshot{s} == before));
}

void expect_receive_error(Scene& s, Key key, KeyFault fault) {
  const Snapshot before{s};
  s.owner.post_receive({raw(s.memory.address) + last_word, 8, key});
  expect_failure(s.peer, {.local = {s.buffer.sge(0, 8)}}, Status::rem_op_err);
  CHECK(s.naks() == std::vector{0x63});
  CHECK(s.owner.next().status == Status::loc_prot_err);
  CHECK(s.owner.state() == QpState::error);
  CHECK(s.faults == std::vector{fault});
  CHECK((Snapshot{s} == before));
}

TEST_CASE("a bad rkey is a remote access error") {
  const BadKey bad = GENERATE(from_range(useless_keys));
  const Opcode opcode = GENERATE(Opcode::rdma_write, Opcode::rdma_read, Opcode::fetch_add);
  CAPTURE(bad.name, opcode);
  Scene::play([&](Scene& s) {
    expect_access_error(s, s.access(opcode, bad.make(s), last_word), bad.fault);
  });
}

TEST_CASE("a bad lkey fails its own request or receive") {
  const BadKey bad = GENERATE(from_range(useless_keys));
  CAPTURE(bad.name);
  for (const Opcode opcode : {Opcode::rdma_write, Opcode::rdma_read}) {
    Scene::play([&](Scene& s) { expect_local_error(s, opcode, bad.make(s), bad.fault); });
  }
  Scene::play([&](Scene& s) { expect_receive_error(s, bad.make(s), bad.fault); });
}

TEST_CASE("a local destination needs local_write, and a window is no lkey") {
  for (const Opcode opcode : {Opcode::rdma_read, Opcode::fetch_add}) {
    Scene::play([&](Scene& s) {
      expect_local_error(s, opcode, s.region(Access::none), KeyFault::not_permitted);
    });
  }
  Scene::play(
      [](Scene& s) { expect_receive_error(s, s.region(Access::none), KeyFault::not_permitted); });
  Scene::play([](Scene& s) {
    expect_local_error(s, Opcode::send, s.window(WindowType::one), KeyFault::window_as_lkey);
  });
}

TEST_CASE("each remote operation needs its own right, of the key and of the QP") {
  const auto needs = GENERATE(std::pair{Opcode::rdma_write, Access::remote_write},
                              std::pair{Opcode::rdma_read, Access::remote_read},
                              std::pair{Opcode::compare_swap, Access::remote_atomic});
  const auto others = static_cast<Access>(raw(hca::remote_rights) & ~raw(needs.second));
  for (const bool window : {false, true}) {
    Scene::play([&](Scene& s) {
      const auto key = [&](Access rights) {
        return window ? s.window(WindowType::two, rights) : s.region(rights | Access::local_write);
      };
      s.by_peer(s.access(needs.first, key(needs.second)));
      expect_access_error(s, s.access(needs.first, key(others)), KeyFault::not_permitted);
    });
  }
  Scene::play([&](Scene& s) {
    REQUIRE(s.owner.qp.modify({.access = others}) == Errno::ok);
    expect_failure(s.peer, s.access(needs.first, s.memory.key), Status::rem_inv_req_err);
    CHECK(s.naks() == std::vector{0x61});
    CHECK(s.owner_event() == EventType::qp_req_err);
  });
}

TEST_CASE("a misaligned atomic is an invalid request") {
  Scene::play([](Scene& s) {
    expect_failure(s.peer, s.access(Opcode::fetch_add, s.memory.key, 4), Status::rem_inv_req_err);
    CHECK(s.naks() == std::vector{0x61});
    CHECK(s.owner_event() == EventType::qp_req_err);
    CHECK(s.owner.state() == QpState::error);
  });
}

TEST_CASE("a write with immediate data and a bad rkey fails its receive too") {
  Scene::play([](Scene& s) {
    s.owner.post_receive(s.memory.whole());
    expect_access_error(s, s.access(Opcode::rdma_write_with_imm, s.region(Access::none)),
                        KeyFault::not_permitted);
    CHECK(s.owner.next().status == Status::loc_access_err);
  });
}

TEST_CASE("an empty read or write is not checked") {
  Scene::play([](Scene& s) {
    s.by_peer(s.access(Opcode::rdma_write, Key{0x00777700}, 0, 0));
    s.by_peer(s.access(Opcode::rdma_read, Key{0x00777700}, 0, 0));
    CHECK(s.faults.empty());
  });
}

TEST_CASE("with both keys bad, a write fails on its lkey and a read on its rkey") {
  const auto outcome = GENERATE(std::pair{Opcode::rdma_write, Status::loc_prot_err},
                                std::pair{Opcode::rdma_read, Status::rem_access_err});
  Scene::play([&](Scene& s) {
    SendRequest request = s.access(outcome.first, hca::with_next_tag(s.memory.key));
    request.local[0].lkey = hca::with_next_tag(s.buffer.key);
    expect_failure(s.peer, request, outcome.second);
  });
}

TEST_CASE("a window has its own range, which may count from zero") {
  const bool zero_based = GENERATE(false, true);
  Scene::play([&](Scene& s) {
    SendRequest bind = s.bind(s.context.alloc_window(WindowType::two));
    bind.bind.address += 5000;
    bind.bind.length = 9000;
    bind.bind.zero_based = zero_based;
    s.by_owner(bind);
    SendRequest read = s.access(Opcode::rdma_read, bind.bind.rkey, 5000, 9000);
    if (zero_based) read.remote.address = 0;
    s.by_peer(read);
    CHECK(s.bench.a.read(s.buffer.address, 9000) == s.bench.b.read(s.memory.address + 5000, 9000));
    ++read.remote.address;
    expect_access_error(s, read, KeyFault::out_of_bounds);
  });
}

TEST_CASE("a type 1 window serves any QP of its PD, and a type 2 window only its own") {
  Scene::play([](Scene& s) {
    const Ends other = s.bench.connect();
    const auto read = [&](WindowType type) {
      return other.a.complete(s.access(Opcode::rdma_read, s.window(type))).status;
    };
    CHECK(read(WindowType::one) == Status::success);
    CHECK(read(WindowType::two) == Status::rem_access_err);
    CHECK(s.faults == std::vector{KeyFault::wrong_qp});
  });
}

TEST_CASE("UC binds windows, and drops a write with a bad rkey") {
  Scene::play([](Scene& s) {
    const Ends uc = s.bench.connect({.service = Service::uc});
    const SendRequest bind = s.bind(s.context.alloc_window(WindowType::two));
    const Snapshot before{s};
    const auto write = [&] {
      CHECK(uc.a.complete(s.access(Opcode::rdma_write, bind.bind.rkey)).status == Status::success);
      sim::sleep_for(20us);
    };
    write();
    CHECK((Snapshot{s} == before));
    CHECK(uc.b.complete(bind).status == Status::success);
    write();
    CHECK(s.bench.b.read(s.memory.address, 8) == s.bench.a.read(s.buffer.address, 8));
    CHECK(s.naks().empty());
    CHECK(uc.a.qp.post_send(Scene::send_with_invalidate(bind.bind.rkey)) == Errno::einval);
    CHECK(Bench::make_end(s.bench.b, {.service = Service::ud}).qp.post_send(bind) == Errno::einval);
  });
}

}  // namespace
}  // namespace hcasim::test
