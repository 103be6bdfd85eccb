#include "tests/scenarios/run/run.h"
#include "tests/support/tshark.h"

namespace hcasim::scenarios::testing {
namespace {

using Catch::Contains;
using Notes = std::vector<std::string>;

constexpr std::string_view refused_write =
    "\n- rdma_write: {qp: c, region: near, length: 8, remote: fast}";

Scenario iser_of(const std::string& settings, const std::string& fault) {
  return scenario_of(R"(
nodes: {a: {device: connectx3}, b: {device: connectx3}}
workload: {kind: iser, initiator: a, target: b, )" +
                         settings + "}",
                     {"faults=[" + fault + "]"});
}

TEST_CASE("errors and events that no step took get a note, even after the last step") {
  const std::string ending = GENERATE("", "\n- wait: 1ms");
  CHECK(passing(script_of(std::string{refused_write} + ending)).notes ==
        Notes{"No step took a send completion on c with status rem_access_err.",
              "No step took the event qp_access_err on server."});
}

TEST_CASE("what was taken, or went well, gets no note") {
  CHECK(passing(script_of(std::string{refused_write} + R"(
- expect_send: {qp: c, status: rem_access_err}
- expect_event: {node: server, type: qp_access_err})"))
            .notes.empty());
  CHECK(passing(script_of("\n- recv: {qp: s}\n- send: {qp: c}")).notes.empty());
}

TEST_CASE("a fault that never struck gets a note") {
  CHECK(passing(script_of("\n- recv: {qp: s}\n- send: {qp: c}",
                          {"faults=[drop: {packet: send, nth: 2}, duplicate: {packet: ack}]"}))
            .notes ==
        Notes{"The fault 'drop' with nth 2 never struck: only 1 packet matched its filter."});
}

TEST_CASE("a breakdown says where it has put the time lost to retransmission") {
  const Notes notes = passing(iser_of("ios: 2", "drop: {from: a, packet: send}")).notes;
  REQUIRE(notes.size() == 1);
  CHECK_THAT(notes.front(), Contains("retransmitted") && Contains("queueing"));
  CHECK(passing(iser_of("ios: 2", "")).notes.empty());
}

TEST_CASE("a refused read is called a duplicate only if it was one") {
  CHECK_THAT(failure_of(iser_of("ios: 20, queue_depth: 2, operation: write, io_size: 16KiB",
                                "delay: {packet: read_request, by: 100us}")),
             Contains("a duplicate of one that had already been answered"));
  CHECK_THAT(failure_of(script_of(R"(
- rdma_read: {qp: c, region: near, length: 8, remote: fast}
- expect_send: {qp: c})")),
             Contains("refused key") && !Contains("duplicate"));
}

TEST_CASE("a refusal's time and cycle count from the same moment") {
  const std::string failure =
      failure_of(script_of(std::string{refused_write} + "\n- expect_send: {qp: c}"));
  const auto number_after = [&](std::string_view words) {
    return std::stod(failure.substr(failure.find(words) + words.size()));
  };
  CHECK(number_after(" us, cycle ") == Approx(number_after("  at ") * 427).margin(2));
}

TEST_CASE("tshark finds nothing malformed in the scenarios that teach invalidation") {
  const std::string name = GENERATE("windows", "fast_registration", "faults");
  CAPTURE(name);
  const test::ScratchFile capture;
  passing(load_study("scenarios/" + name + ".yaml").point(0), {.pcap = capture.path});
  CHECK(test::tshark(capture.path, "-Y _ws.malformed").empty());
}

}  // namespace
}  // namespace hcasim::scenarios::testing
