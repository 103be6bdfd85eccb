#include <boost/endian/conversion.hpp>
#include <random>

#include "driver_shim/checker/inspector.h"
#include "tests/driver_shim/checker/mlx4/rig.h"

namespace hcasim::test::connectx3 {
namespace {

using verbs::QueueKind;

std::map<std::string, std::string> decoded(QueueKind kind,
                                           const std::vector<std::uint32_t>& words) {
  ByteVector bytes(words.size() * 4);
  for (std::size_t i = 0; i < words.size(); ++i) {
    boost::endian::store_big_u32(&bytes[i * 4], words[i]);
  }
  std::map<std::string, std::string> values;
  for (const auto& field :
       checker::describe(presets::Family::mlx4, kind, hca::Service::rc, bytes)) {
    values[field.name] = field.value;
  }
  return values;
}

TEST_CASE("mlx4: a send WQE is decoded by its opcode") {
  auto wqe = decoded(QueueKind::send, {0x80000009, 0x43, 0x0c, 0xcafe,  //
                                       1, 2, 0x300, 0,                  //
                                       0x80000003, 0x0a0b0c00, 0, 0});
  CHECK(wqe["ctrl.owner"] == "1");
  CHECK(wqe["ctrl.opcode"] == "0x09 (rdma_write_with_imm)");
  CHECK(wqe["ctrl.fence"] == "1");
  CHECK(wqe["ctrl.size"] == "3 (48 bytes)");
  CHECK(wqe["ctrl.immediate"] == "0xcafe");
  CHECK(wqe["raddr.address"] == "0x100000002");
  CHECK(wqe["raddr.rkey"] == "0x300");
  CHECK(wqe["inline[0].data"] == "0a0b0c");
}

TEST_CASE("mlx4: an error CQE is decoded from a slot of either size") {
  std::vector<std::uint32_t> words{0x48, 0, 0, 0, 0, 0, 0x00058813, 0x5e};
  auto cqe = decoded(QueueKind::completion, words);
  CHECK(cqe["cqe.qpn"] == "0x48");
  CHECK(cqe["cqe.wqe_index"] == "5");
  CHECK(cqe["cqe.vendor_syndrome"] == "0x88");
  CHECK(cqe["cqe.syndrome"] == "0x13 (rem_access_err)");
  words.insert(words.begin(), 8, 0);
  CHECK(decoded(QueueKind::completion, words) == cqe);
}

TEST_CASE("mlx4: the fields of any garbage lie within it") {
  std::mt19937 random{5};
  int outside = 0;
  for (int round = 0; round < 4000; ++round) {
    ByteVector bytes(random() % 200);
    for (std::uint8_t& byte : bytes) {
      byte = static_cast<std::uint8_t>(random() % 2 == 0 ? random() : random() & 0x80);
    }
    const auto kind = static_cast<QueueKind>(random() % 4);
    const auto service = static_cast<hca::Service>(random() % 4);
    for (const auto& field : checker::describe(presets::Family::mlx4, kind, service, bytes)) {
      outside += field.offset < bytes.size() ? 0 : 1;
    }
  }
  CHECK(outside == 0);
}

}  // namespace
}  // namespace hcasim::test::connectx3
