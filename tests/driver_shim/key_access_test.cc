// What a key must be to reach memory, and how each refusal shows.
#include "tests/driver_shim/scene.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;
using hca::KeyFault;

struct BadKey {
  const char* name;
  KeyFault fault;
  Key (*make)(Scene&);
  Features needs = any_card;
};

// These are of no use as an lkey or as an rkey, for the last 8 bytes of the memory.
const std::vector<BadKey> useless_keys{
    {"never allocated", KeyFault::unknown_key, [](Scene&) { return Key{0x00777700}; }},
    {"beyond the table", KeyFault::unknown_key, [](Scene&) { return Key{0xffffffff}; }},
    {"another tag", KeyFault::stale_tag, [](Scene& s) { return hca::with_next_tag(s.memory.key); },
     key_tags},
    {"another top bit", KeyFault::unknown_key,
     [](Scene& s) { return Key{raw(s.memory.key) ^ 1U << 31}; }},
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
     [](Scene& s) { return s.context.alloc_fast_region(16); }, memory_extensions},
    {"an unbound window", KeyFault::not_valid,
     [](Scene& s) { return s.context.alloc_window(WindowType::one).rkey; }, windows},
    {"used, then invalidated", KeyFault::not_valid,
     [](Scene& s) {
       const Key key = s.fast_region();
       s.by_peer(s.access(Opcode::rdma_read, key));
       s.by_owner(Scene::invalidate(key));
       return key;
     },
     memory_extensions},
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
void expect_failure(const Scene& s, const End& end, SendRequest request, Status status) {
  request.signaled = false;
  CHECK(s.fails_with(end.complete(request).status, status));
  CHECK(end.state() == QpState::error);
  CHECK(end.complete({}).status == Status::wr_flush_err);
}

// The owner refuses the peer's request. iWARP has no NAK, and a write or send may complete before
// the Terminate comes.
void expect_rejection(const Scene& s, const SendRequest& request, Status status, int nak) {
  if (has(s.bench.card, infiniband)) {
    expect_failure(s, s.peer, request, status);
    CHECK(s.naks() == std::vector{nak});
  } else {
    const Status outcome = s.peer.complete(request).status;
    if (request.opcode == Opcode::rdma_read) CHECK(outcome == Status::wr_flush_err);
    CHECK(s.bench.a.event().value().type == EventType::qp_fatal);
    CHECK(s.peer.state() == QpState::error);
  }
  CHECK(s.owner.state() == QpState::error);
}

void expect_access_error(Scene& s, const SendRequest& request, KeyFault fault) {
  const Snapshot before{s};
  expect_rejection(s, request, Status::rem_access_err, 0x62);
  const bool is_fatal = has(s.bench.card, iwarp) && fault == KeyFault::wrong_domain;
  CHECK(s.owner_event() == (is_fatal ? EventType::qp_fatal : EventType::qp_access_err));
  CHECK(s.faults == std::vector{fault});
  CHECK((Snapshot{s} == before));
}

void expect_local_error(Scene& s, Opcode opcode, Key key, KeyFault fault) {
  const Snapshot before{s};
  const Sge sge{raw(s.memory.address) + last_word, 8, key};
  expect_failure(s, s.owner, {.opcode = opcode, .local = {sge}, .remote = s.buffer.remote()},
                 Status::loc_prot_err);
  CHECK(s.naks().empty());
  if (has(s.bench.card, infiniband)) CHECK(s.peer.state() == QpState::rts);
  CHECK(s.faults == std::vector{fault});
  CHECK((Snapshot{s} == before));
}

void expect_receive_error(Scene& s, Key key, KeyFault fault) {
  const Snapshot before{s};
  s.owner.post_receive({raw(s.memory.address) + last_word, 8, key});
  expect_rejection(s, {.local = {s.buffer.sge(0, 8)}}, Status::rem_op_err, 0x63);
  CHECK(s.fails_with(s.owner.next().status, Status::loc_prot_err));
  CHECK(s.faults == std::vector{fault});
  CHECK((Snapshot{s} == before));
}

// Adds a fetch-and-add, if the card has it.
std::vector<Opcode> with_atomic(const Card& card, std::vector<Opcode> opcodes) {
  if (has(card, atomics)) opcodes.push_back(Opcode::fetch_add);
  return opcodes;
}

CARD_TEST(any_card, "a bad rkey is a remote access error") {
  const BadKey bad = GENERATE_REF(from_range(rows_for(card, useless_keys)));
  const Opcode opcode =
      GENERATE_REF(from_range(with_atomic(card, {Opcode::rdma_write, Opcode::rdma_read})));
  CAPTURE(bad.name, opcode);
  Scene::play(card, [&](Scene& s) {
    expect_access_error(s, s.access(opcode, bad.make(s), last_word), bad.fault);
  });
}

CARD_TEST(any_card, "a bad lkey fails its own request or receive") {
  const BadKey bad = GENERATE_REF(from_range(rows_for(card, useless_keys)));
  CAPTURE(bad.name);
  for (const Opcode opcode : {Opcode::rdma_write, Opcode::rdma_read}) {
    Scene::play(card, [&](Scene& s) { expect_local_error(s, opcode, bad.make(s), bad.fault); });
  }
  Scene::play(card, [&](Scene& s) { expect_receive_error(s, bad.make(s), bad.fault); });
}

CARD_TEST(any_card, "a local destination needs local_write") {
  for (const Opcode opcode : with_atomic(card, {Opcode::rdma_read})) {
    Scene::play(card, [&](Scene& s) {
      expect_local_error(s, opcode, s.region(Access::none), KeyFault::not_permitted);
    });
  }
  Scene::play(card, [](Scene& s) {
    expect_receive_error(s, s.region(Access::none), KeyFault::not_permitted);
  });
}

CARD_TEST(windows, "a window is no lkey") {
  Scene::play(card, [](Scene& s) {
    expect_local_error(s, Opcode::send, s.window(WindowType::one), KeyFault::window_as_lkey);
  });
}

struct RemoteOperation {
  Opcode opcode;
  Access right;
  Features needs = any_card;

  Access other_rights() const { return static_cast<Access>(raw(hca::remote_rights) & ~raw(right)); }
};

const std::vector<RemoteOperation> remote_operations{
    {Opcode::rdma_write, Access::remote_write},
    {Opcode::rdma_read, Access::remote_read},
    {Opcode::compare_swap, Access::remote_atomic, atomics}};

CARD_TEST(any_card, "each remote operation needs its own right of the key") {
  const RemoteOperation operation = GENERATE_REF(from_range(rows_for(card, remote_operations)));
  const bool window = has(card, windows) && GENERATE(false, true);
  Scene::play(card, [&](Scene& s) {
    const auto through = [&](Access rights) {
      return s.access(operation.opcode, window ? s.window(WindowType::two, rights)
                                               : s.region(rights | Access::local_write));
    };
    s.by_peer(through(operation.right));
    expect_access_error(s, through(operation.other_rights()), KeyFault::not_permitted);
  });
}

CARD_TEST(infiniband, "each remote operation needs its own right of the QP") {
  const RemoteOperation operation = GENERATE_REF(from_range(rows_for(card, remote_operations)));
  Scene::play(card, [&](Scene& s) {
    REQUIRE(s.owner.qp.modify({.access = operation.other_rights()}) == Errno::ok);
    expect_rejection(s, s.access(operation.opcode, s.memory.key), Status::rem_inv_req_err, 0x61);
    CHECK(s.owner_event() == EventType::qp_req_err);
  });
}

CARD_TEST(atomics, "a misaligned atomic is an invalid request") {
  Scene::play(card, [](Scene& s) {
    expect_rejection(s, s.access(Opcode::fetch_add, s.memory.key, 4), Status::rem_inv_req_err,
                     0x61);
    CHECK(s.owner_event() == EventType::qp_req_err);
  });
}

CARD_TEST(immediates, "a write with immediate data and a bad rkey fails its receive too") {
  Scene::play(card, [](Scene& s) {
    s.owner.post_receive(s.memory.whole());
    expect_access_error(s, s.access(Opcode::rdma_write_with_imm, s.region(Access::none)),
                        KeyFault::not_permitted);
    CHECK(s.owner.next().status == Status::loc_access_err);
  });
}

CARD_TEST(any_card, "an empty read or write is not checked") {
  Scene::play(card, [](Scene& s) {
    s.by_peer(s.access(Opcode::rdma_write, Key{0x00777700}, 0, 0));
    s.by_peer(s.access(Opcode::rdma_read, Key{0x00777700}, 0, 0));
    CHECK(s.faults.empty());
  });
}

CARD_TEST(infiniband, "with both keys bad, a write fails on its lkey and a read on its rkey") {
  const auto outcome = GENERATE(std::pair{Opcode::rdma_write, Status::loc_prot_err},
                                std::pair{Opcode::rdma_read, Status::rem_access_err});
  Scene::play(card, [&](Scene& s) {
    SendRequest request = s.access(outcome.first, Key{0x00777700});
    request.local[0].lkey = Key{0x00777700};
    expect_failure(s, s.peer, request, outcome.second);
  });
}

CARD_TEST(windows | memory_extensions, "a window has its own range, which may count from zero") {
  // An iWARP bind has no room for the start of a zero-based window.
  const bool zero_based = has(card, infiniband) && GENERATE(false, true);
  Scene::play(card, [&](Scene& s) {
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

CARD_TEST(windows | memory_extensions,
          "a type 1 window serves any QP of its PD, and a type 2 window only its own") {
  Scene::play(card, [](Scene& s) {
    const Ends other = s.bench.connect();
    const auto read = [&](WindowType type) {
      return other.a.complete(s.access(Opcode::rdma_read, s.window(type))).status;
    };
    CHECK(read(WindowType::one) == Status::success);
    CHECK(s.fails_with(read(WindowType::two), Status::rem_access_err));
    CHECK(s.faults == std::vector{KeyFault::wrong_qp});
  });
}

CARD_TEST(windows | infiniband, "UC binds windows, and drops a write with a bad rkey") {
  Scene::play(card, [](Scene& s) {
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
