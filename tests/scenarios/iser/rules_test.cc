#include "scenarios/engine/iser/rules.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "scenarios/engine/iser/critical_path.h"
#include "scenarios/engine/iser/pdu.h"
#include "scenarios/engine/pattern.h"
#include "sim/random.h"

namespace hcasim::scenarios::iser {
namespace {

using Data = std::vector<std::uint8_t>;
using hca::Key;

Data bytes_of(ConstBytes bytes) { return {bytes.begin(), bytes.end()}; }

TEST_CASE("the target agrees to invalidate only if asked and able") {
  const auto [request, able, reply] = GENERATE(table<Data, bool, std::uint8_t>({
      {{0x80, 0, 0, 0}, true, 0x80},
      {{0x80, 0, 0, 0}, false, 0xc0},
      {{0xc0, 0, 0, 0}, true, 0xc0},
      {{0xc0, 0, 0, 0}, false, 0xc0},
      {{}, true, 0xc0},
      {{}, false, 0xc0},
  }));
  CHECK(bytes_of(cm_header(target_invalidates(request, able)).bytes) == Data{reply, 0, 0, 0});
}

TEST_CASE("the initiator goes by the reply's flag") {
  CHECK(initiator_expects_invalidation(Data{0x80, 0, 0, 0}));
  CHECK_FALSE(initiator_expects_invalidation(Data{0xc0, 0, 0, 0}));
  CHECK_FALSE(initiator_expects_invalidation(Data{}));
}

TEST_CASE("the initiator checks a remote invalidation in Linux's order") {
  const Key key{0x1205};
  CHECK(check_remote_invalidation(false, {}, key) == Verdict::not_negotiated);
  CHECK(check_remote_invalidation(false, {true, key}, key) == Verdict::not_negotiated);
  CHECK(check_remote_invalidation(true, {}, key) == Verdict::unknown_task);
  CHECK(check_remote_invalidation(true, {.exists = true}, key) == Verdict::nothing_registered);
  CHECK(check_remote_invalidation(true, {true, Key{0x1204}}, key) == Verdict::wrong_key);
  CHECK(check_remote_invalidation(true, {true, Key{0x1305}}, key) == Verdict::wrong_key);
  CHECK(check_remote_invalidation(true, {true, key}, key) == Verdict::accepted);
}

// The literals follow struct iser_ctrl, iscsi_scsi_req and iscsi_scsi_rsp in Linux.
TEST_CASE("a READ(10) command has the bytes of Linux's structures") {
  const Headers headers = encode(Command{.itt = Itt{7},
                                         .direction = Direction::read,
                                         .lba = 0x01020304,
                                         .length = 4096,
                                         .buffer = {{Key{0xaabbccdd}, 0x1122334455667788}},
                                         .cmd_sn = 9,
                                         .exp_stat_sn = 8});
  // clang-format off
  CHECK(bytes_of(headers) == Data{
      0x14, 0, 0, 0,
      0, 0, 0, 0,              0, 0, 0, 0, 0, 0, 0, 0,                          // write STag, VA
      0xaa, 0xbb, 0xcc, 0xdd,  0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88,  // read STag, VA
      0x01, 0xc1, 0, 0,  0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0,  // opcode, flags, lengths, LUN
      0, 0, 0, 7,  0, 0, 0x10, 0,  0, 0, 0, 9,  0, 0, 0, 8,    // ITT, length, CmdSN, ExpStatSN
      0x28, 0, 1, 2, 3, 4, 0, 0, 8, 0,  0, 0, 0, 0, 0, 0});
  // clang-format on
  CHECK(encode(decode_command(headers).value()) == headers);
  CHECK_FALSE(decode_response(headers));
}

TEST_CASE("a write past block 2^32 is a WRITE(16), with its immediate data counted") {
  const Headers headers = encode(Command{.itt = Itt{1},
                                         .direction = Direction::write,
                                         .lba = 0x0100000002,
                                         .length = 65536,
                                         .immediate_bytes = 8192,
                                         .buffer = {{Key{0x0301}, 0x5000}},
                                         .cmd_sn = 2,
                                         .exp_stat_sn = 3});
  // clang-format off
  CHECK(bytes_of(headers) == Data{
      0x18, 0, 0, 0,
      0, 0, 3, 1,  0, 0, 0, 0, 0, 0, 0x50, 0,
      0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0,
      0x01, 0xa1, 0, 0,  0, 0, 0x20, 0,  0, 0, 0, 0, 0, 0, 0, 0,
      0, 0, 0, 1,  0, 1, 0, 0,  0, 0, 0, 2,  0, 0, 0, 3,
      0x8a, 0,  0, 0, 0, 1, 0, 0, 0, 2,  0, 0, 0, 128,  0, 0});
  // clang-format on
  CHECK(encode(decode_command(headers).value()) == headers);
}

TEST_CASE("a response has the bytes of Linux's structures") {
  const Headers headers =
      encode(Response{.itt = Itt{7}, .numbers = {.stat_sn = 4, .exp_cmd_sn = 5, .max_cmd_sn = 36}});
  Data expected(IserHeader::size);
  expected[0] = 0x10;
  // clang-format off
  expected.insert(expected.end(), {
      0x21, 0x80, 0, 0,  0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0,
      0, 0, 0, 7,  0, 0, 0, 0,  0, 0, 0, 4,  0, 0, 0, 5,
      0, 0, 0, 36,  0, 0, 0, 0,  0, 0, 0, 0,  0, 0, 0, 0});
  // clang-format on
  CHECK(bytes_of(headers) == expected);
  CHECK(encode(decode_response(headers).value()) == headers);
  CHECK_FALSE(decode_command(headers));
}

TEST_CASE("a login carries the size of immediate data") {
  const std::uint32_t immediate = GENERATE(0U, 512U, 8192U, 65536U);
  const Data request = encode_login_request(immediate);
  CHECK(request[28] == 0x43);
  CHECK(request[29] == 0x87);  // from the operational stage to the full feature phase
  CHECK(request.size() % 4 == 0);
  CHECK(decode_login(request, IscsiOpcode::login_request) == immediate);
  CHECK_FALSE(decode_login(request, IscsiOpcode::login_response));
  CHECK_FALSE(decode_login(ConstBytes{request}.first(75), IscsiOpcode::login_request));
  CHECK(decode_login(encode_login_response(immediate, {}), IscsiOpcode::login_response) ==
        immediate);
}

TEST_CASE("the pattern shows any wrong byte, and another block's data") {
  const std::uint64_t position = GENERATE(0U, 512U, 4099U);
  Data data(515);
  fill_pattern(data, position);
  CHECK_FALSE(find_mismatch(data, position));
  CHECK_FALSE(find_mismatch(ConstBytes{data}.subspan(5), position + 5));
  CHECK(find_mismatch(data, position + block_bytes));
  for (std::size_t i = 0; i < data.size(); ++i) {
    data[i] ^= 0x10;
    REQUIRE(find_mismatch(data, position) == i);
    data[i] ^= 0x10;
  }
}

Stretch stretch(int begin, int end, Part part, const StallHistory* queue = nullptr) {
  return {.begin = Time{begin}, .end = Time{end}, .part = part, .queue = queue};
}

// With a clock period of 10. Gives the parts that are not zero, as in "pcie=30 wire=70".
std::string divide(std::vector<Stretch> stretches, int completed) {
  const Parts parts = CriticalPath{Time{10}}.divide(stretches, Time{0}, Time{completed});
  std::string text;
  for (const sim::Name<Part>& part : names(Part{})) {
    if (parts[part.value] == Time{0}) continue;
    if (!text.empty()) text += ' ';
    text += std::string{part.text} + '=' + std::to_string(parts[part.value].count());
  }
  return text;
}

TEST_CASE("work that overlaps the critical path is left out") {
  CHECK(divide({stretch(0, 100, Part::host_cpu), stretch(100, 400, Part::registration),
                stretch(100, 250, Part::pcie), stretch(400, 500, Part::wire)},
               500) == "host_cpu=100 registration=300 wire=100");
}

TEST_CASE("a stretch that straddles the path is clipped") {
  CHECK(divide({stretch(-50, 300, Part::pcie), stretch(200, 900, Part::wire)}, 500) ==
        "pcie=200 wire=300");
}

TEST_CASE("a packet that waits for the link waits for the wire") {
  CHECK(divide({stretch(0, 300, Part::wire), stretch(0, 250, Part::pcie),
                stretch(200, 500, Part::wire)},
               500) == "wire=500");
}

TEST_CASE("a gap is queueing, unless it is the wait for a clock edge") {
  CHECK(divide({stretch(0, 95, Part::pcie), stretch(100, 200, Part::card)}, 200) ==
        "pcie=95 card=105");
  CHECK(divide({stretch(0, 90, Part::pcie), stretch(100, 200, Part::card)}, 200) ==
        "pcie=90 queueing=10 card=100");
  CHECK(divide({stretch(0, 95, Part::pcie), stretch(100, 200, Part::target)}, 200) ==
        "pcie=95 queueing=5 target=100");
}

TEST_CASE("a wait behind another request's ordering stall is an ordering stall") {
  StallHistory queue;
  queue.add(Time{-500}, Time{-400});
  queue.add(Time{50}, Time{300});
  queue.add(Time{350}, Time{600});
  queue.forget_before(Time{0});
  CHECK(divide({stretch(0, 100, Part::pcie), stretch(400, 500, Part::card, &queue)}, 500) ==
        "pcie=100 ordering_stall=250 queueing=50 card=100");
  CHECK(divide({stretch(0, 100, Part::pcie), stretch(400, 500, Part::card)}, 500) ==
        "pcie=100 queueing=300 card=100");
}

TEST_CASE("the parts of random stretches sum to the latency") {
  sim::Random random{1, 0};
  const auto below = [&](int bound) { return static_cast<int>(random.below(bound)); };
  StallHistory queue;
  for (int begin = 0; begin < 1000; begin += 100) queue.add(Time{begin}, Time{begin + below(99)});
  CriticalPath path{Time{10}};
  for (int round = 0; round < 2000; ++round) {
    std::vector<Stretch> stretches;
    for (int left = below(20); left > 0; --left) {
      const int begin = below(1200) - 100;
      stretches.push_back(stretch(begin, begin + below(200), static_cast<Part>(below(9)),
                                  random.chance(0.5) ? &queue : nullptr));
    }
    const Parts parts = path.divide(stretches, Time{0}, Time{1000});
    Time total{};
    for (const sim::Name<Part>& part : names(Part{})) {
      REQUIRE(parts[part.value].count() >= 0);
      total += parts[part.value];
    }
    REQUIRE(total.count() == 1000);
  }
}

}  // namespace
}  // namespace hcasim::scenarios::iser
