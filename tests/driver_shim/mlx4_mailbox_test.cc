// The commands that our driver gives, against words worked out from Linux's mlx4_core and mlx4_ib.
#include <bit>
#include <map>

#include "tests/models/mlx4/words.h"
#include "tests/support/bench.h"
#include "tests/support/printing.h"

namespace hcasim::mlx4::test {
namespace {

using namespace verbs;

// Sits on the bus in front of a card, and keeps the last command of each opcode.
class CommandTap final : public host::PciFunction {
 public:
  struct Seen {
    std::uint32_t modifier = 0;
    Words mailbox;

    Words part(std::ptrdiff_t offset, std::ptrdiff_t bytes) const {
      return {mailbox.begin() + offset / 4, mailbox.begin() + (offset + bytes) / 4};
    }
  };

  explicit CommandTap(hcasim::test::Node& node) : node_{node} { node.host.pcie().plug(*this); }

  std::map<std::uint32_t, Seen> last;

 private:
  static constexpr std::uint64_t hcr_start = 0x80680;

  void on_write(const host::MmioWrite& write) override {
    if (write.bar == 0 && write.offset - hcr_start < hcr_.size()) {
      std::ranges::copy(write.data(), &hcr_.at(write.offset - hcr_start));
      if (write.offset + write.size == hcr_start + hcr_.size()) record(words_of(hcr_));
    }
    node_.card.function().on_write(write);
  }

  void on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) override {
    node_.card.function().on_read(bar, offset, into);
  }

  void record(const Words& hcr) {
    std::array<std::uint8_t, 256> mailbox{};
    node_.host.memory().read(host::BusAddress{std::uint64_t{hcr[0]} << 32 | hcr[1]}, mailbox);
    last[hcr[6] & 0xfff] = {hcr[2], words_of(mailbox)};
  }

  hcasim::test::Node& node_;
  std::array<std::uint8_t, 0x1c> hcr_{};
};

struct TappedBench : hcasim::test::Bench {
  CommandTap tap{a};
};

TEST_CASE_METHOD(TappedBench, "the driver fills in MPT entries as Linux does") {
  run([&] {
    Context& context = *a.context;
    const std::uint32_t pd = raw(context.pd());
    const auto entry = [&](Key key) {
      const CommandTap::Seen& command = tap.last.at(0x0d);
      const Words words = command.part(0, 64);
      CHECK(words[2] == std::rotr(raw(key), 8));
      CHECK(command.modifier == raw(key) >> 8);
      return with(words, 8, 0);
    };
    // Where in the MTT a region goes is the driver's choice.
    const auto with_pages = [&](Key key) {
      const Words words = entry(key);
      CHECK(words[0x30 / 4] % 8 == 0);
      return with(words, 0x30, 0);
    };

    const RegionSpec spec{context.pd(), context.memory().allocate(0x3000) + 0x123, 0x2000,
                          0x7'00000123, hcasim::test::all_rights};
    CHECK(with_pages(*context.driver().register_region(spec)) == sparse(64, {{0, 0xf002fd00},
                                                                             {0xc, 0x03000000 | pd},
                                                                             {0x10, 7},
                                                                             {0x14, 0x123},
                                                                             {0x1c, 0x2000},
                                                                             {0x38, 12}}));
    CHECK(entry(*context.driver().register_dma_region(context.pd(), Access::local_write)) ==
          sparse(64,
                 {{0, 0xf0020f00}, {0xc, 0x03000000 | pd}, {0x18, ~0U}, {0x1c, ~0U}, {0x38, 12}}));
    CHECK(with_pages(context.alloc_fast_region(20)) ==
          sparse(64, {{0, 0x30020100}, {0xc, 0x1b000000 | pd}, {0x34, 32}}));
    CHECK(entry(context.alloc_window(WindowType::one).rkey) == sparse(64, {{0xc, pd}}));
    CHECK(entry(context.alloc_window(WindowType::two).rkey) ==
          sparse(64, {{0, 0x30000000}, {4, 0x80}, {0xc, 0x03000000 | pd}}));
  });
}

TEST_CASE_METHOD(TappedBench, "the driver fills in QP contexts as Linux does") {
  const bool privileged = GENERATE(false, true);
  run([&] {
    Context& context = *a.context;
    Cq& sends = context.create_cq(8);
    Cq& receives = context.create_cq(8);
    Qp& qp = context.create_qp({.send_cq = &sends,
                                .receive_cq = &receives,
                                .role = privileged ? QpRole::privileged : QpRole::user});
    const ConnectionSettings settings{.path_mtu = 1024,
                                      .timeout = 17,
                                      .retry_count = 5,
                                      .rnr_retry = 3,
                                      .min_rnr_timer = 9,
                                      .max_rd_atomic = 3,
                                      .max_dest_rd_atomic = 16,
                                      .starting_psn = 0xabcdef};
    require(qp.connect(settings, {Lid{0x1234}, Qpn{0x56789a}, 0x13579b}), "connect");

    const auto expect = [&](std::uint32_t opcode, std::uint32_t optional_mask, Words fields) {
      // Every transition repeats these. The rings are 64 slots of 16 bytes, and 128 of 64.
      const Words always =
          sparse(0xf8, {{0x00, 0x1800},
                        {0x04, raw(context.pd())},
                        {0x08, 0x00303a00},
                        {0x0c, static_cast<std::uint32_t>(context.info().uar_page / 4096)},
                        {0x10, raw(qp.number())},
                        {0x70, privileged ? 0x80000800 : 0x80000000},
                        {0x7c, raw(sends.number())},
                        {0x9c, raw(receives.number())}});
      std::ranges::transform(fields, always, fields.begin(), std::bit_or{});
      const CommandTap::Seen& command = tap.last.at(opcode);
      CHECK(command.modifier == raw(qp.number()));
      CHECK(command.part(0, 8) == Words{optional_mask, 0});
      CHECK(command.part(8, 0xf8) == fields);
    };

    // The doorbell record and the MTT range are wherever they were allocated.
    const Words first = tap.last.at(0x19).part(8, 0xf8);
    expect(0x19, 0x1e,
           sparse(0xf8, {{0x00, 0x10000000},
                         {0x08, privileged ? 0x10 : 0},
                         {0x90, 0x4000},
                         {0xa0, first[0xa0 / 4]},
                         {0xa4, first[0xa4 / 4]},
                         {0xcc, first[0xcc / 4]}}));
    expect(0x1a, 0x102ce,
           sparse(0xf8, {{0x00, 0x20000000},
                         {0x08, 0x7e000000},
                         {0x14, 0x56789a},
                         {0x1c, 0xff001234},
                         {0x38, 0x83000000},
                         {0x90, 0x0080e000},
                         {0x94, 0x0913579b}}));
    expect(0x1b, 0x7100,
           sparse(0xf8,
                  {{0x00, 0x30000000}, {0x20, 0x88000000}, {0x70, 0x00456000}, {0x78, 0xabcdef}}));
  });
}

}  // namespace
}  // namespace hcasim::mlx4::test
