#include <random>

#include "driver_shim/checker/inspector.h"
#include "tests/driver_shim/checker/mthca/rig.h"
#include "tests/models/mlx4/words.h"

namespace hcasim::mthca::inspection::test {
namespace {

using verbs::QueueKind;

std::map<std::string, std::string> decoded(QueueKind kind, const mlx4::test::Words& words) {
  std::map<std::string, std::string> values;
  for (const checker::Field& field : checker::describe(
           presets::Family::tavor, kind, hca::Service::rc, mlx4::test::bytes_of(words))) {
    values[field.name] = field.value;
  }
  return values;
}

}  // namespace

TEST_CASE("mthca: a send is decoded by the link before it, or else by a guess") {
  auto atomic = decoded(QueueKind::send, {0x1051, 0xc4, 0, 0, 9, 0, 0, 0x7000, 0xabcd, 0, 0, 5, 0,
                                          6, 8, 0x77, 0, 0x9000});
  CHECK(atomic["link.opcode"] == "0x11 (compare_swap)");
  CHECK(atomic["link.fence"] == "1");
  CHECK(atomic["raddr.rkey"] == "0xabcd");
  CHECK(atomic["atomic.compare"] == "6");
  CHECK(atomic["data[0].addr"] == "0x9000");

  auto send = decoded(QueueKind::send, {0, 0, 9, 0, 0x8000'0002, 0xbeef'0000, 0, 0});
  CHECK(send["link.opcode"] == "not given; read as 0xa (send)");
  CHECK(send["inline.data"] == "beef");
}

TEST_CASE("mthca: an error CQE is decoded with its syndrome and doorbell count") {
  auto cqe = decoded(QueueKind::completion, {0x406, 0, 0, 0, 0x0500'0002, 0, 0x1040, 0xff00'0000});
  CHECK(cqe["cqe.my_qpn"] == "0x406");
  CHECK(cqe["cqe.syndrome"] == "0x5 (wr_flush_err)");
  CHECK(cqe["cqe.db_cnt"] == "2");
}

TEST_CASE("mthca: no field of any garbage lies outside it") {
  const auto family = GENERATE(presets::Family::tavor, presets::Family::arbel);
  const auto kind = GENERATE(QueueKind::send, QueueKind::receive, QueueKind::completion);
  const auto service = GENERATE(hca::Service::rc, hca::Service::ud);
  std::mt19937 random{static_cast<std::uint32_t>(kind)};
  for (std::size_t length = 1; length < 200; ++length) {
    hcasim::test::ByteVector bytes(length);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random() % 2 * random());
    const checker::Fields fields = checker::describe(family, kind, service, bytes);
    REQUIRE(std::ranges::all_of(
        fields, [&](const checker::Field& field) { return field.offset < length; }));
  }
}

}  // namespace hcasim::mthca::inspection::test
