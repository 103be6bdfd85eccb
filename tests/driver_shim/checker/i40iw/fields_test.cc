#include <boost/endian/conversion.hpp>
#include <random>

#include "driver_shim/checker/inspector.h"
#include "tests/driver_shim/checker/i40iw/faulty_x722.h"

namespace hcasim::i40iw::faulty {
namespace {

using verbs::QueueKind;

std::map<std::string, std::string> decoded(QueueKind kind,
                                           const std::vector<std::uint64_t>& words) {
  ByteVector bytes(8 * words.size());
  for (std::size_t n = 0; n < words.size(); ++n) {
    boost::endian::store_little_u64(&bytes[8 * n], words[n]);
  }
  std::map<std::string, std::string> values;
  for (const checker::Field& field :
       checker::describe(presets::Family::i40iw, kind, hca::Service::rc, bytes)) {
    values[field.name] = field.value;
  }
  return values;
}

}  // namespace

TEST_CASE("i40iw: WQEs and CQEs are decoded field by field") {
  auto send = decoded(QueueKind::send, {0xa000, 0x0000'1100'0000'0010, 0, 0xc000'0004'dead'be01});
  CHECK(send["header.opcode"] == "0x04 (send_with_inv)");
  CHECK(send["header.remote_stag"] == "0xdeadbe01");
  CHECK(send["fragment[0].stag"] == "0x1100");
  CHECK(send["fragment[0].length"] == "0x10");

  auto bind =
      decoded(QueueKind::send, {0xd000, 0x0000'2201'0000'1100, 0x40, 0xc06c'0008'0000'0000});
  CHECK(bind["bind.window_stag"] == "0x2201");
  CHECK(bind["bind.parent_stag"] == "0x1100");
  CHECK(bind["bind.rights"] == "0xc");
  CHECK(bind.count("header.reserved") == 0);

  auto cqe = decoded(QueueKind::completion, {0, 8, 0x5'0000'0000, 0xc080'0003'0001'0006});
  CHECK(cqe["qpn"] == "0x5");
  CHECK(cqe["wqe_index"] == "0x3");
  CHECK(cqe["minor_error"] == "0x6");
}

TEST_CASE("i40iw: any bytes of any length can be decoded") {
  std::mt19937_64 random{1};
  for (std::size_t round = 0; round < 600; ++round) {
    std::vector<std::uint64_t> words(round % 20);
    std::ranges::generate(words, std::ref(random));
    CHECK(decoded(QueueKind::send, words).contains("header.valid"));
    CHECK(decoded(QueueKind::receive, words).contains("header.valid"));
    CHECK(decoded(QueueKind::completion, words).contains("valid"));
  }
}

}  // namespace hcasim::i40iw::faulty
