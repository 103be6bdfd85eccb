#include <algorithm>

#include "tests/driver_shim/checker/mlx4/rig.h"

namespace hcasim::test::connectx3 {
namespace {

using verbs::Step;
using Kind = Step::Kind;

// A run of steps. Stores and loads are placed from the start of a structure.
struct Move {
  Kind kind{};
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool to_record = false;
};
using Moves = std::vector<Move>;

constexpr Move barrier{Kind::to_device_barrier};
constexpr Move owner_word{Kind::store, 0, 4};
constexpr Move first_chunk{Kind::store, 4, 64};
constexpr Move second_head{Kind::store, 64, 68};
constexpr Move second_chunk{Kind::store, 68, 96};
constexpr Move send_doorbell{Kind::uar_store, SendDoorbell::offset, SendDoorbell::offset + 4};

// Word by word, with the values that are in memory now.
std::vector<Step> steps_of(Rig& rig, const Moves& moves, VirtualAddress structure,
                           VirtualAddress record = {}) {
  std::vector<Step> steps;
  for (const Move& move : moves) {
    if (move.begin == move.end) steps.push_back({move.kind});
    for (std::uint32_t at = move.begin; at < move.end; at += 4) {
      Step& step = steps.emplace_back(Step{move.kind, 4, at});
      if (move.kind != Kind::store && move.kind != Kind::load) continue;
      const VirtualAddress address = (move.to_record ? record : structure) + at;
      step.address = raw(address);
      std::ranges::copy(rig.bench.a.read(address, 4), step.bytes.begin());
    }
  }
  return steps;
}

Rules send_by(const Moves& moves, bool has_barriers) {
  return verdict([&](Rig& rig) {
    std::vector<Step> steps;
    rig.provider.on_post = [&](verbs::Post& post) {
      steps = steps_of(rig, moves, rig.send_slot(0));
      post.trace = {steps, has_barriers};
    };
    rig.post(rig.write(4));
  });
}

TEST_CASE("mlx4: a chunk's first word, the owner bit and the doorbell follow what they publish") {
  CHECK(send_by({second_head, second_chunk, first_chunk, owner_word, send_doorbell}, false) ==
        Rules{"wqe-published-early"});
  CHECK(send_by({second_chunk, second_head, owner_word, first_chunk, send_doorbell}, false) ==
        Rules{"wqe-published-early ctrl.owner"});
  CHECK(send_by({second_chunk, second_head, first_chunk, send_doorbell, owner_word}, false) ==
        Rules{"wqe-published-early"});
  CHECK(
      send_by({first_chunk, second_chunk, second_head, owner_word, send_doorbell}, false).empty());

  // As when the marks for BlueFlame are added.
  const Move first_words_again{Kind::store, 0, 8};
  CHECK(send_by({first_chunk, second_chunk, second_head, owner_word, first_words_again}, false)
            .empty());
}

TEST_CASE("mlx4: each publication of a send needs a barrier of its own") {
  const Moves sound{first_chunk, second_chunk, barrier, second_head,
                    barrier,     owner_word,   barrier, send_doorbell};
  CHECK(send_by(sound, true).empty());
  for (const int place : {2, 4, 6}) {
    Moves moves = sound;
    moves.erase(moves.begin() + place);
    CHECK(send_by(moves, true) ==
          Rules{place == 4 ? "barrier-missing ctrl.owner" : "barrier-missing"});
  }
}

TEST_CASE("mlx4: a receive's record follows the WQE and a barrier") {
  const auto receive_by = [](const Moves& moves) {
    return verdict([&](Rig& rig) {
      std::vector<Step> steps;
      rig.provider.on_post = [&](verbs::Post& post) {
        steps = steps_of(rig, moves, rig.receive_slot(0), rig.qp().doorbell_record);
        post.trace = {steps, true};
      };
      rig.ends.a.post_receive(rig.local.whole());
    });
  };
  const Move wqe{Kind::store, 0, 32};
  const Move record{Kind::store, 0, 4, true};
  CHECK(receive_by({record, barrier, wqe}) == Rules{"wqe-published-early"});
  CHECK(receive_by({wqe, record}) == Rules{"barrier-missing"});
  CHECK(receive_by({wqe, barrier, record}).empty());
}

TEST_CASE("mlx4: a CQE is read after its owner bit and a barrier") {
  const auto poll_by = [](const Moves& moves) {
    return verdict([&](Rig& rig) {
      std::vector<Step> steps;
      rig.provider.on_poll = [&](verbs::Poll& poll, auto&) {
        steps = steps_of(rig, moves, rig.cqe(0));
        poll.trace = {steps, true, true};
      };
      rig.complete_writes(1);
    });
  };
  const Move owner{Kind::load, 28, 32};
  const Move contents{Kind::load, 0, 28};
  const Move read_barrier{Kind::from_device_barrier};
  CHECK(poll_by({owner, contents, read_barrier}) == Rules{"barrier-missing"});
  CHECK(poll_by({read_barrier, owner, contents}) == Rules{"barrier-missing"});
  CHECK(poll_by({owner, read_barrier, contents}).empty());
}

TEST_CASE("mlx4: a BlueFlame buffer is flushed before it is filled again") {
  const auto push_thrice_by = [](const Moves& moves) {
    return verdict([&](Rig& rig) {
      const std::vector<Step> steps = steps_of(rig, moves, {});
      rig.provider.on_post = [&](verbs::Post& post) { post.trace = {steps, true}; };
      for (int i = 0; i < 3; ++i) rig.post(rig.inline_write(8));
    });
  };
  const Move copy{Kind::blueflame_store, 0, 64};
  CHECK(push_thrice_by({copy}) == Rules{"blueflame-write-order"});
  CHECK(push_thrice_by({copy, {Kind::write_combining_flush}}).empty());
}

}  // namespace
}  // namespace hcasim::test::connectx3
