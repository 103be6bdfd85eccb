// Random key changes and transfers over a bad network, against KeyModel.
#include <array>
#include <set>

#include "sim/random.h"
#include "tests/driver_shim/key_model.h"
#include "tests/driver_shim/scene.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;

// The two ends take turns to post a batch. A request that the model refuses must fail and move no
// byte, and all after it must be flushed.
class KeyTrial {
 public:
  KeyTrial(Scene& scene, std::uint64_t seed)
      : scene_{scene},
        random_{seed, 0},
        connections_{scene.ends, scene.bench.connect({.role = QpRole::privileged})} {
    model_.is_iwarp = is_iwarp_;
    model_.memory = scene.bench.b.read(scene.memory);
    for (std::size_t i = 0; i < max_batch; ++i) lists_.push_back(scene.context.alloc_page_list(8));
    for (const Kind kind : {Kind::fast_region, Kind::type_1, Kind::type_2}) {
      for (int i = 0; i < 4; ++i) allocate(kind);
    }
    for (Ends& ends : connections_) restart(ends);
    const std::array<fabric::Fault, 4> faults{
        fabric::RandomFault{.mishap = fabric::Mishap::delay, .rate = 0.02, .delay = 5us},
        fabric::RandomFault{.mishap = fabric::Mishap::drop, .rate = 0.03},
        fabric::RandomFault{.mishap = fabric::Mishap::corrupt, .rate = 0.01},
        fabric::RandomFault{.mishap = fabric::Mishap::duplicate, .rate = 0.05}};
    scene.bench.network.arm_faults(faults);
  }

  void play_turn() {
    if (random_.chance(0.1)) replace_key();
    by_owner_ = random_.chance(0.5);
    Ends& ends = connections_.at(random_.chance(0.9) ? 0 : 1);
    qp_ = raw(ends.b.qp.number());
    plan_batch();
    statuses_.clear();
    CAPTURE(by_owner_, refused_at_);
    const End& sender = by_owner_ ? ends.b : ends.a;
    // Receives that come late draw RNR NAKs, which iWARP does not have.
    if (is_iwarp_) post_receives(ends.b);
    require(sender.qp.post_sends(batch_), "post a batch");
    if (random_.chance(0.3)) sim::sleep_for(15us);
    if (!is_iwarp_) post_receives(ends.b);
    check_sends(sender);
    check_receives(ends.b);

    sim::sleep_for(200us);
    if (is_iwarp_ && refused_at_ != none) await_failure(ends.b);
    REQUIRE_FALSE((ends.a.cq.has_completion() || ends.b.cq.has_completion()));
    REQUIRE((scene_.bench.b.read(scene_.memory) == model_.memory));
    check_far_memory();
    if (refused_at_ != none) restart(ends);
    scene_.bench.packets.clear();
  }

  std::size_t bytes_moved = 0;
  std::size_t refusals = 0;

 private:
  using Kind = KeyModel::Kind;
  using Entry = KeyModel::Entry;

  static constexpr std::size_t max_batch = 8;
  static constexpr std::uint32_t max_transfer = 3000;
  static constexpr std::uint32_t one_segment = 1024;
  static constexpr std::size_t none = SIZE_MAX;

  std::uint32_t below(std::uint64_t bound) {
    return static_cast<std::uint32_t>(random_.below(bound));
  }

  void post_receives(const End& owner) {
    for (const SendRequest& request : batch_) {
      if (request.opcode == Opcode::send_with_inv) owner.post_receive({}, request.id);
    }
  }

  static void await_failure(const End& owner) {
    for (int tries = 0; owner.state() != QpState::error; ++tries) {
      REQUIRE(tries < 1000);
      sim::sleep_for(1ms);
    }
  }

  void restart(Ends& ends) {
    ConnectionSettings settings = impatient;
    settings.path_mtu = 256U << below(4);
    settings.max_rd_atomic = settings.max_dest_rd_atomic = static_cast<std::uint8_t>(1 << below(4));
    settings.starting_psn = max_psn - below(40);
    scene_.reconnect(ends, settings);
  }

  void allocate(Kind kind) {
    Context& context = scene_.context;
    const Key key = kind == Kind::fast_region ? context.alloc_fast_region(8)
                                              : context.alloc_window(type_of(kind)).rkey;
    model_.entries[hca::with_tag(key, 0)] = {kind, key};
  }

  static WindowType type_of(Kind kind) {
    return kind == Kind::type_1 ? WindowType::one : WindowType::two;
  }

  void replace_key() {
    const Entry old = any_entry();
    Driver& driver = scene_.context.driver();
    require(old.kind == Kind::fast_region ? driver.deregister_region(old.key)
                                          : driver.dealloc_window(old.key),
            "free a key");
    model_.entries.erase(hca::with_tag(old.key, 0));
    allocate(old.kind);
  }

  Entry any_entry() {
    return std::next(model_.entries.begin(), below(model_.entries.size()))->second;
  }

  // Mostly one that suits, so that batches get somewhere. Now and then, one as it was lately.
  template <typename Suits>
  Entry pick(Suits suits) {
    if (!granted_.empty() && random_.chance(0.06)) {
      return granted_[granted_.size() - 1 - below(std::min<std::size_t>(granted_.size(), 12))];
    }
    Entry entry = any_entry();
    for (int tries = 0; tries < 20 && !suits(entry); ++tries) entry = any_entry();
    return entry;
  }

  void plan_batch() {
    far_.resize(max_batch * max_transfer);
    for (std::uint8_t& byte : far_) byte = static_cast<std::uint8_t>(random_.next());
    scene_.bench.a.context->memory().write(scene_.buffer.address, far_);
    batch_.clear();
    read_keys_.clear();
    in_use_.clear();
    for (const auto& known : model_.entries) {
      if (known.second.live) in_use_.insert(known.first);
    }
    refused_at_ = none;
    for (std::size_t count = 1 + below(max_batch); batch_.size() < count;) {
      const std::uint32_t choice = below(10);
      SendRequest request = choice < 2                ? plan_invalidation()
                            : choice < 7 && by_owner_ ? plan_grant()
                                                      : plan_transfer();
      request.id = batch_.size();
      // Without fences, what a request does to the reads before it is not defined.
      request.fence = request.opcode != Opcode::rdma_read;
      batch_.push_back(request);
    }
  }

  bool still_running() const { return refused_at_ == none; }

  void refuse(Status status) {
    refused_at_ = batch_.size();
    refusal_ = status;
    ++refusals;
  }

  SendRequest plan_invalidation() {
    const Key key = pick([](const Entry& e) { return e.live && e.kind != Kind::type_1; }).key;
    // A duplicate of the read could still come, and would rightly break the connection.
    if (std::ranges::count(read_keys_, key) != 0) return plan_transfer();
    if (still_running() && !model_.invalidate(key, qp_)) {
      refuse(by_owner_ ? Status::mw_bind_err : Status::retry_exc_err);
    }
    return by_owner_ ? Scene::invalidate(key) : Scene::send_with_invalidate(key);
  }

  SendRequest plan_grant() {
    Entry entry = pick([](const Entry& e) { return !e.live || e.kind == Kind::type_1; });
    if (model_.find(entry.key) == nullptr || model_.find(entry.key)->kind != entry.kind) {
      entry = any_entry();
    }
    // X722's provider fills a region's one page list as it posts, whatever still reads that list.
    const bool is_idle = in_use_.insert(hca::with_tag(entry.key, 0)).second;
    if (is_iwarp_ && entry.kind == Kind::fast_region && !is_idle) return plan_transfer();
    entry.key = hca::with_tag(entry.key, static_cast<std::uint8_t>(below(4)));
    entry.live = true;
    entry.length = 16 + below(20'000);
    entry.offset = below(Scene::size - entry.length);
    const host::VirtualAddress address = scene_.memory.address + entry.offset;
    const bool zero_based = !is_iwarp_ && entry.kind == Kind::type_2 && random_.chance(0.5);
    entry.start = zero_based ? 0 : raw(address);
    entry.rights =
        random_.chance(0.9) ? Access::local_write | hca::remote_rights : Access::remote_read;
    entry.qp = qp_;
    if (still_running() && !model_.grant(entry)) refuse(Status::mw_bind_err);
    granted_.push_back(entry);

    if (entry.kind != Kind::fast_region) {
      return {.opcode = Opcode::bind_mw,
              .bind = {entry.key, type_of(entry.kind), scene_.memory.key, raw(address),
                       entry.length, entry.rights, zero_based}};
    }
    return {.opcode = Opcode::fast_reg,
            .fast_reg = *scene_.context.map_pages(lists_[batch_.size()], address, entry.length,
                                                  entry.key, entry.rights)};
  }

  SendRequest plan_transfer() {
    const Entry entry =
        pick([&](const Entry& e) { return e.live && (!by_owner_ || e.kind == Kind::fast_region); });
    const std::uint32_t within = below(std::max<std::uint64_t>(entry.length, 1));
    const std::uint64_t room = random_.chance(0.03) ? max_transfer : entry.length - within;
    Sge near{entry.start + within, 1 + below(std::clamp<std::uint64_t>(room, 1, max_transfer)),
             entry.key};

    SendRequest request{.opcode = random_.chance(0.5) ? Opcode::rdma_write : Opcode::rdma_read};
    const bool reads = request.opcode == Opcode::rdma_read;
    Access right = by_owner_
                       ? hca::only_if(reads, is_iwarp_ ? Access::remote_write : Access::local_write)
                       : (reads ? Access::remote_read : Access::remote_write);
    if (!by_owner_ && !is_iwarp_ && random_.chance(0.2)) {
      request = {.opcode = Opcode::fetch_add, .swap_or_add = random_.next()};
      near = {near.address / 8 * 8, 8, near.lkey};
      right = Access::remote_atomic;
    }
    // iWARP checks each segment by itself, so those before a refused one would rightly land.
    if (is_iwarp_ && model_.reach(near, right, qp_).empty()) {
      near.length = std::min(near.length, one_segment);
    }
    if (right == Access::remote_read) read_keys_.push_back(entry.key);

    const Sge far = scene_.buffer.sge(batch_.size() * max_transfer, near.length);
    const Sge& target = by_owner_ ? far : near;
    request.local = {by_owner_ ? near : far};
    request.remote = {target.address, target.lkey};
    if (still_running()) predict_transfer(request, near, right);
    return request;
  }

  void predict_transfer(const SendRequest& request, const Sge& near, Access right) {
    const std::span<std::uint8_t> bytes = model_.reach(near, right, qp_);
    if (bytes.empty()) return refuse(by_owner_ ? Status::loc_prot_err : Status::rem_access_err);
    KeyModel::transfer(request, by_owner_, bytes, far_bytes(batch_.size()).first(bytes.size()));
    bytes_moved += bytes.size();
  }

  std::span<std::uint8_t> far_bytes(std::size_t id) {
    return std::span{far_}.subspan(id * max_transfer, max_transfer);
  }

  void check_sends(const End& sender) {
    bool failed = false;
    for (const SendRequest& request : batch_) {
      const Completion done = sender.next();
      CAPTURE(request.id, request.opcode);
      statuses_.push_back(done.status);
      REQUIRE(done.id == request.id);
      // A responder that has failed answers no retry, so any of its last answers may stay lost.
      const bool may_go_unanswered = !by_owner_ && refused_at_ != none;
      if (failed) {
        REQUIRE(done.status == Status::wr_flush_err);
      } else if (is_iwarp_) {
        // A Terminate names no request, and TCP may have acknowledged the one that caused it.
        if (refused_at_ == none) REQUIRE(done.status == Status::success);
        const bool must_fail = by_owner_ || request.opcode == Opcode::rdma_read;
        if (request.id == refused_at_ && must_fail) REQUIRE(done.status != Status::success);
      } else if (!may_go_unanswered || done.status != Status::retry_exc_err) {
        REQUIRE(done.status == (request.id == refused_at_ ? refusal_ : Status::success));
      }
      failed = done.status != Status::success;
      if (failed && request.id < refused_at_ && hca::is_read_or_atomic(request.opcode)) {
        const host::VirtualAddress address{request.local[0].address};
        scene_.bench.a.context->memory().read(address, far_bytes(request.id));
      }
    }
  }

  void check_far_memory() {
    for (std::size_t id = 0; id < max_batch; ++id) {
      const Opcode opcode = id < batch_.size() ? batch_[id].opcode : Opcode::nop;
      CAPTURE(id, opcode, statuses_);
      const ByteVector found =
          scene_.bench.a.read(scene_.buffer.address + id * max_transfer, max_transfer);
      REQUIRE(std::ranges::equal(found, far_bytes(id)));
    }
  }

  void check_receives(const End& owner) {
    for (const SendRequest& request : batch_) {
      if (request.opcode != Opcode::send_with_inv) continue;
      const Completion received = owner.next();
      REQUIRE(received.id == request.id);
      if (request.id < refused_at_) {
        REQUIRE(received.invalidated == request.invalidate);
      } else {
        REQUIRE(scene_.fails_with(received.status, request.id == refused_at_
                                                       ? Status::rem_inv_req_err
                                                       : Status::wr_flush_err));
      }
    }
  }

  Scene& scene_;
  bool is_iwarp_ = has(scene_.bench.card, iwarp);
  sim::Random random_;
  std::array<Ends, 2> connections_;
  std::vector<PageList> lists_;
  KeyModel model_;
  std::vector<Entry> granted_;

  // This turn.
  bool by_owner_ = false;
  std::size_t qp_ = 0;  // the owner's
  std::vector<SendRequest> batch_;
  std::vector<Status> statuses_;
  std::vector<Key> read_keys_;
  std::set<Key> in_use_;  // at some time in this batch, by the key with tag 0
  ByteVector far_;        // the peer's memory, with a part for each request
  std::size_t refused_at_ = none;
  Status refusal_ = Status::success;
};

void try_seed(const Card& card, std::uint64_t seed) {
  CAPTURE(seed);
  BenchOptions options{.card = &card, .seed = seed};
  hca::Config& chip = options.node.card;
  if (seed % 2 == 0) chip.strong_ordering = hca::StrongOrdering::transmitted;
  if (seed % 4 < 2) chip.mpt_cache_entries = chip.mtt_cache_entries = 8;
  const auto body = [&](Scene& scene) {
    KeyTrial trial{scene, seed};
    for (int turn = 0; turn < 150; ++turn) {
      CAPTURE(turn);
      trial.play_turn();
    }
    CHECK(trial.bytes_moved > 20'000);
    CHECK(trial.refusals > 10);
  };
  Scene::play(options, body);
}

CARD_TEST(windows | memory_extensions,
          "no byte moves through a dead key, and every request completes once") {
  try_seed(card, GENERATE(range(0, 8)));
}

CARD_TEST(windows | memory_extensions, "the key property holds for many more seeds", "[.soak]") {
  try_seed(card, GENERATE(range(8, 1000)));
}

}  // namespace
}  // namespace hcasim::test
