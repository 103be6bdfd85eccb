#include "driver_shim/checker/card_side/request_log.h"

#include <fmt/format.h>

#include <algorithm>

#include "tests/driver_shim/checker/card_side/planter.h"

namespace hcasim::test::connectx3 {
namespace {

using Rows = std::vector<std::string>;

// The script gives the rows that it expects, from the doorbell's number on.
void check_rows(const std::function<Rows(Planter&)>& script) {
  CheckedBench bench{presets::connectx3()};
  Rows rows;
  const checker::RequestLog log{"a", bench.a.card.engine(),
                                [&](const auto& request) { rows.push_back(csv_row(request)); }};
  std::optional<Planter> planter;
  Rows expected;
  bench.run([&] { expected = script(planter.emplace(bench)); });
  for (std::string& row : expected) {
    row = fmt::format("a,{:#x},rc,{}", raw(planter->qpn()), row);
    CHECK(std::ranges::count(row, ',') == std::ranges::count(checker::request_csv_header, ','));
  }
  CHECK(rows == expected);
}

TEST_CASE("request log: requests come in order, with their flags and their doorbell") {
  check_rows([](Planter& planter) {
    std::vector chain{planter.write(2), SendRequest{.opcode = Opcode::send_with_inv,
                                                    .invalidate = hca::Key{0x1234},
                                                    .solicited = true,
                                                    .fence = true}};
    chain.front().signaled = false;
    planter.post(planter.inline_write(70));
    REQUIRE(planter.ends.a.qp.post_sends(chain) == Errno::ok);
    planter.post({.opcode = Opcode::local_inv, .invalidate = hca::Key{0x77}, .signaled = false});
    const auto lkey = raw(planter.local.whole().lkey);
    const auto rkey = raw(planter.remote.remote().rkey);
    return Rows{fmt::format("0,0,rdma_write,signaled+inline,70,,{:#x},,,", rkey),
                fmt::format("1,1,rdma_write,,8+8,{0:#x}+{0:#x},{1:#x},,,", lkey, rkey),
                "1,2,send_with_inv,signaled+solicited+fence,,,0x1234,,,",
                "2,3,local_inv,strong_ordering,,,0x77,,,"};
  });
}

TEST_CASE("request log: a registration shows its grant, and a malformed WQE only its place") {
  check_rows([](Planter& planter) {
    using S = FastRegisterSegment;
    S segment;
    segment.set<S::key>(hca::Key{0x501});
    segment.set<S::local_write>(true);
    segment.set<S::remote_read>(true);
    segment.set<S::log_page_bytes>(12);
    segment.set<S::length>(65536);
    planter.plant(0, Planter::wqe(WqeOpcode::fast_reg, segment));
    planter.plant(1, Planter::wqe(WqeOpcode::rdma_read));
    planter.ring();
    return Rows{"0,0,fast_reg,strong_ordering,,,0x501,local_write+remote_read,4096,65536",
                "0,1,malformed,,,,,,,"};
  });
}

TEST_CASE("request log: a QP's counter starts again at RESET") {
  check_rows([](Planter& planter) {
    planter.move_to(hca::QpState::error);
    planter.ends.a.complete({});
    planter.move_to(hca::QpState::reset);
    planter.move_to(hca::QpState::init);
    planter.move_to(hca::QpState::error);
    planter.ends.a.complete({});
    return Rows{"0,0,send,signaled,,,,,,", "1,0,send,signaled,,,,,,"};
  });
}

}  // namespace
}  // namespace hcasim::test::connectx3
