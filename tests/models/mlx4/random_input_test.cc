#include <algorithm>
#include <array>
#include <catch2/catch.hpp>

#include "fabric/ib/headers.h"
#include "sim/random.h"
#include "tests/models/mlx4/rig.h"

namespace hcasim::mlx4::test {
namespace {

using namespace std::chrono_literals;
namespace ib = fabric::ib;

constexpr std::uint32_t paged_key = 0x00010100;
constexpr std::uint32_t fast_key = 0x00010200;
constexpr std::uint32_t window_1_key = 0x00010300;
constexpr std::uint32_t window_2_key = 0x00010400;
constexpr std::uint32_t paged_start = 0x10000;

// Gives a booted card with live QPs input that is sound, slightly damaged or pure noise. Noise
// alone would rarely get past the first check.
class Monkey {
 public:
  Monkey(Rig& rig, std::uint64_t seed) : rig_{rig}, random_{seed, 0} {
    rig.boot();
    data_ = rig.map_page();
    rig.map_page();
    const Page fast = rig.map_page();
    keys_ = {{0xf002fd00, 0, 0x101, 0x03000005, 0, paged_start, 0, 0x2000, 0, 0, 0, 0, data_.mtt, 0,
              12, 0},
             sparse(64, {{0, 0x30020500}, {8, 0x102}, {12, 0x1b000005}, {48, fast.mtt}, {52, 1}}),
             sparse(64, {{8, 0x103}, {12, 5}}),
             sparse(64, {{0, 0x30000000}, {4, 0x80}, {8, 0x104}, {12, 0x03000005}})};
    for (const Words& key : keys_) REQUIRE(rig.command(sw2hw_mpt, key[2], key) == ok);
    qps_ = {rig.open_qp(0x48, rc, 0x49),    rig.open_qp(0x49, rc, 0x48),
            rig.open_qp(0x4a, rc, 0x48, 2), rig.open_qp(0x4b, uc, 0x4b),
            rig.open_qp(0x4c, ud, 0),       rig.open_qp(0x42, mlx, 0)};
    srq_ = {0x40, rig.map_page()};
    REQUIRE(rig.command(sw2hw_srq, srq_.number, srq_context()) == ok);
    REQUIRE(rig.command(write_mcg, 0, group()) == ok);
    qps_.push_back({.number = 0x4d, .peer = 0x4d, .page = rig.map_page(), .srq = srq_.number});
    qps_.push_back(rig.open_qp(0x4e, xrc, 0x4e));
    REQUIRE(rig.restart(qps_[6]));
  }

  void act() {
    Qp& qp = qps_[below(qps_.size())];
    const std::uint32_t roll = below(100);
    if (roll < 35) {
      post_send(qp);
    } else if (roll < 40) {
      rig_.post_receive(srq_, srq_.posted % 8, damaged({srq_.posted + 1})[0],
                        damaged({0x1000, paged_key, 0, paged_start}));
    } else if (roll < 55) {
      rig_.post_receive(qp, damaged({0x1000, paged_key, 0, paged_start, 0, 0x100, 0, 0}));
    } else if (roll < 72) {
      send_packet(qp);
    } else if (roll < 80) {
      rig_.restart(qp);
    } else if (roll < 90) {
      issue_command(qp);
    } else if (roll < 98) {
      store_doorbell(qp);
    } else {
      scribble_on_tables();
    }
    rig_.run(below(3000) * 1ns);
    read_completions();
  }

  int successes = 0;
  int failures = 0;

 private:
  std::uint32_t below(std::size_t bound) { return low(random_.below(bound)); }

  std::uint32_t one_of(const Words& choices) { return choices[below(choices.size())]; }

  std::uint32_t any_word() {
    if (random_.chance(0.3)) return one_of({0, 1, 0x7fffffff, 0x80000000, 0xffffffff});
    return low(random_.next()) >> below(32);
  }

  std::uint32_t any_key() {
    return one_of({paged_key, paged_key, fast_key, window_1_key, window_2_key, Rig::dma_key});
  }

  Words damaged(Words words) {
    if (random_.chance(0.03)) {
      for (std::uint32_t& word : words) word = any_word();
    }
    while (random_.chance(0.3)) {
      std::uint32_t& word = words[below(words.size())];
      word = random_.chance(0.5) ? any_word() : word ^ 1U << below(32);
    }
    return words;
  }

  Words srq_context() const { return with(Rig::srq_context(srq_), 8, Rig::cqn); }
  static Words group() { return sparse(128, {{4, 2}, {32, 0x4c}, {36, 0x4000004c}}); }

  Words connected_wqe() {
    const std::uint32_t length = one_of({0, 8, 1024, 3000});
    const std::uint32_t key = any_key();
    const std::uint64_t list = rig_.icm + Rig::mtt_base + data_.mtt;
    const std::array<Words, 7> choices{{
        {one_of({0x0a, 0x0b, 0x01}), 2, 0xc, key, length, paged_key, 0, paged_start},
        {one_of({0x0a, 0x00}), 2, 0xc, 0, 0x80000008, 1, 2, 0},
        {one_of({0x08, 0x09, 0x10}), 3, 0xc, 0, 0, paged_start, key, 0, length, paged_key, 0,
         paged_start},
        {one_of({0x11, 0x12}), 4, 0xc, 0, 0, paged_start, key, 0, 0, 1, 0, 0, 8, paged_key, 0,
         paged_start},
        {0x18, 3, 0x8c, 0, 0xe0000000, key == window_2_key ? 0x80000000 : 0, key,
         one_of({paged_key, fast_key, Rig::dma_key}), 0, paged_start, 0, length},
        {0x19, 4, 0x8c, 0, 0xf8000000, fast_key, high(list), low(list), 0, paged_start, 0, 0x1000,
         0, 12, 0, 0},
        {0x1b, 3, 0x8c, 0, 0, 0, key, 0, 0, 0, 0, 0},
    }};
    return choices[below(choices.size())];
  }

  Words sound_wqe(const Qp& qp) {
    if (qp.service == ud) {
      return {0x0a,
              5,
              0xc,
              0,
              0x01000005,
              one_of({1, 2, 0x800001, 0x80c001}),
              0,
              0,
              0,
              0,
              0,
              0,
              one_of({0x4c, 0xffffff}),
              Rig::qkey,
              0,
              0,
              64,
              paged_key,
              0,
              paged_start};
    }
    if (qp.service == mlx) {
      return {0x0a, 5,         0xc, 0x10000, 0x8000001c, 0x20001, 0x480000,    0x6400ffff, 1,
              0,    Rig::qkey, 1,   256,     paged_key,  0,       paged_start, 0x80000004, 0};
    }
    Words wqe = connected_wqe();
    if (qp.service == xrc) wqe[2] |= srq_.number << 8;
    return wqe;
  }

  void post_send(Qp& qp) {
    Words wqe = damaged(sound_wqe(qp));
    const std::uint32_t counter = qp.sends;
    rig_.write_send(qp, wqe);
    if (random_.chance(0.7)) {
      rig_.ring(qp);
      return;
    }
    wqe[0] |= (counter & 16) << 27 | (counter & 0xffff) << 8;
    wqe[1] |= qp.number << 8;
    wqe.resize(32);
    rig_.store(2, Rig::blueflame, damaged(wqe));
  }

  void send_packet(const Qp& qp) {
    const Words context = rig_.command(query_qp, qp.number) == ok ? rig_.output(256) : Words(64, 0);
    const auto meaning = ib::describe(
        static_cast<std::uint8_t>(qp.service == ud || qp.service == mlx
                                      ? 0x64 + below(2)
                                      : std::min<std::uint32_t>(qp.service, 5) << 5 | below(24)));
    const ib::OpcodeInfo info = meaning.value_or(ib::OpcodeInfo{});
    const bool response = ib::is_response(info.operation);
    const std::uint32_t size = info.has_payload() ? one_of({0, 8, 1024, 1024, 4096}) : 0;
    ib::Headers headers{.destination = fabric::Lid{1},
                        .source = static_cast<fabric::Lid>(qp.peer_lid),
                        .transport = info.transport,
                        .operation = info.operation,
                        .position = info.position,
                        .ack_request = true,
                        .dest_qp = qp.service == mlx ? 1 : qp.number,
                        .psn = context[(response ? 0x80 : 0x9c) / 4] - one_of({0, 0, 1, 1, 2, ~0U}),
                        .qkey = Rig::qkey,
                        .xrc_srq = srq_.number,
                        .address = paged_start,
                        .rkey = any_key(),
                        .dma_length = one_of({size, 2048}),
                        .syndrome = static_cast<std::uint8_t>(one_of({0x1f, below(256)}))};
    if (info.has_immdt()) headers.immediate = 1;
    if (info.has_ieth()) headers.invalidate_key = any_key();
    fabric::Packet packet = ib::encode(headers, rig_.simulation.buffers.take(), size);

    const Words words = damaged(words_of(packet.header_bytes()));
    std::ranges::copy(bytes_of(with(words, 0, (words[0] & 0xffff0000) | 1)), packet.header.begin());
    if (random_.chance(0.05)) packet.header_size = static_cast<std::uint8_t>(8 + below(96));
    rig_.remote.queue(std::move(packet));
  }

  void issue_command(const Qp& qp) {
    const std::uint32_t key = below(keys_.size());
    const std::uint32_t index = 0x101 + key;
    struct Choice {
      std::uint32_t control;
      std::uint32_t modifier;
      Words mailbox;
    };
    const std::array<Choice, 13> choices{{
        {one_of({0x19, 0x1a, 0x1b, 0x1c, 0x1d, 0x1e, 0x1f, 0x20, 0x21, 0x2d, 0x38}), qp.number,
         with(Rig::qp_mailbox(qp), 0, any_word())},
        {one_of({sw2hw_mpt, hw2sw_mpt, query_mpt, sync_tpt}), index, keys_[key]},
        {one_of({sw2hw_mpt, hw2sw_mpt}), index, keys_[key]},
        {one_of({sw2hw_cq, hw2sw_cq}), Rig::cqn + below(2), rig_.cq_context(rig_.cq)},
        {one_of({sw2hw_eq, hw2sw_eq, map_eq}), Rig::eqn + below(2), Rig::eq_context(rig_.eq)},
        {one_of({sw2hw_srq, hw2sw_srq, query_srq, arm_srq}), srq_.number, srq_context()},
        {modify_cq | below(2) << 12, Rig::cqn, with(rig_.cq_context(rig_.cq), 0x10, any_word())},
        {one_of({mgid_hash, read_mcg, write_mcg}), below(9), group()},
        {one_of({mad_ifc, diag_rprt | 2 << 12}),
         1,
         {one_of({0x01010101, 0x01040101}), 0, 0, 0, below(0x20) << 16}},
        {map_icm, 1, {0, 0x80000, high(data_.address), low(data_.address)}},
        {conf_special_qp, one_of({0, 0x40, 0x48}), {0}},
        {below(0x50), any_word(), Rig::hca_settings()},
        {0xff6 + below(10), any_word(), Rig::hca_settings()},
    }};
    const Choice& choice = choices[below(choices.size())];
    const Words head = damaged({choice.control | below(2) << 22, choice.modifier});
    rig_.command(head[0] & 0x40ffff, head[1], damaged(choice.mailbox));

    if (random_.chance(0.3)) rig_.command(arm_srq, srq_.number, below(9));
    if (random_.chance(0.05)) {
      rig_.command(unmap_icm, 1, one_of({0x4000, 0x14000, 0x24000, Rig::mtt_base}));
    }
    if (random_.chance(0.1)) {
      rig_.command(to_rst_qp, qp.number);
      const Words mailbox = damaged(damaged(Rig::qp_mailbox(qp)));
      for (const Op step : {rst2init_qp, init2rtr_qp, rtr2rts_qp}) {
        rig_.command(step, qp.number, mailbox);
      }
    }
  }

  void store_doorbell(const Qp& qp) {
    switch (below(4)) {
      case 0: rig_.store(2, Rig::uar + 0x14, damaged({qp.number << 8})); break;
      case 1: rig_.store(2, Rig::uar + 0x20, damaged({0x12000000 | Rig::cqn, read_})); break;
      case 2: rig_.store(2, 0x1800, {any_word()}); break;
      default:
        rig_.store(below(4), one_of({Rig::uar, Rig::blueflame, any_word()}) + below(0x110),
                   damaged(Words(1 + below(32), qp.number << 8 | 2)));
    }
  }

  void scribble_on_tables() {
    const std::uint64_t address =
        one_of({Rig::mpt_base + 64 * (0x100 + below(5)), Rig::mtt_base + 0x80 + 8 * below(10)});
    rig_.poke(rig_.icm + address, damaged(damaged(rig_.peek(rig_.icm + address, 64))));
    rig_.poke(qps_[below(6)].page.address + Qp::record_offset, {any_word()});
    rig_.command(sync_tpt);
  }

  void read_completions() {
    for (int left = 64; left > 0; --left) {
      const std::uint32_t last = rig_.cqe(read_ % 64).back();
      if ((last >> 7 & 1) != (read_ >> 6 & 1)) break;
      ++((last & 0x1f) == 0x1e ? failures : successes);
      rig_.poke(rig_.cq_record, {++read_});
    }
  }

  Rig& rig_;
  sim::Random random_;
  Page data_;
  Srq srq_;
  std::vector<Words> keys_;
  std::vector<Qp> qps_;
  std::uint32_t read_ = 0;
};

void check_that_it_works_after_a_reset(Rig& rig) {
  rig.reset_chip();
  REQUIRE(rig.simulation.scheduler.settle(rig.simulation.now() + 10ms));
  rig.boot();
  Qp qp = rig.open_qp(0x48, rc, 0x48);
  const std::uint64_t target = rig.allocate(4096);
  rig.write_send(qp, {0x08, 3, 0xc, 0, high(target), low(target), Rig::dma_key, 0, 0x80000004, 7});
  rig.ring(qp);
  rig.run();
  REQUIRE(rig.cqe(0).back() == 0x48);
  REQUIRE(rig.peek(target, 4) == Words{7});
}

TEST_CASE("random WQEs, doorbells, commands and packets never crash or hang the card") {
  constexpr int seeds = 100;
  int successes = 0;
  int failures = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Rig rig;
    Monkey monkey{rig, seed};
    for (int step = 0; step < 200; ++step) REQUIRE_NOTHROW(monkey.act());
    check_that_it_works_after_a_reset(rig);
    successes += monkey.successes;
    failures += monkey.failures;
  }
  // The input went deep enough to be worth giving.
  CHECK(successes > 5 * seeds);
  CHECK(failures > 5 * seeds);
}

}  // namespace
}  // namespace hcasim::mlx4::test
