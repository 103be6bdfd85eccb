#include <string>

#include "tests/scenarios/iser/outcome.h"

// Many initiators on one target.
namespace hcasim::scenarios::iser {
namespace {

using Catch::Contains;

TEST_CASE("a group of one initiator is that initiator") {
  const std::string workload = "ios: 30, warmup: 5, queue_depth: 4, operation: mixed";
  const PointResult& node = run({workload});
  const PointResult& group = run({workload, "count: 1"});
  CHECK(node == group);
}

TEST_CASE("each initiator runs the whole load, on every card") {
  const auto [device, link] = GENERATE(table<std::string, std::string>(
      {{"connectx3", "fdr"}, {"tavor", "sdr"}, {"arbel", "ddr"}, {"x722", "10gbe"}}));
  const std::string completion = GENERATE("poll", "interrupt");
  const Outcome outcome = run({.workload = "ios: 20, warmup: 4, queue_depth: 4, io_size: 16KiB, "
                                           "operation: mixed, completion: " +
                                           completion,
                               .host = "count: 5",
                               .rest = "fabric: {link: " + link + "}",
                               .host_device = device,
                               .array_device = device});
  const bool has_fmr = device == "tavor" || device == "arbel";
  CAPTURE(device);
  CHECK(outcome.policy() == (has_fmr ? "local_deferred" : "remote"));
  CHECK(outcome.metric("remote_invalidates") == (has_fmr ? 0 : 5 * 20));
  CHECK(outcome.metric("retransmits") == 0);
  CHECK(outcome.metric("bandwidth_gbps") == Approx(outcome.metric("iops") * 16 * KiB * 8e-9));
}

TEST_CASE("on an idle target, rates add up and the figures for one I/O stay") {
  const std::string workload =
      "ios: 20, warmup: 2, target_service_time: 1ms, invalidation: local_deferred";
  const Outcome one = run({workload});
  const Outcome four = run({workload, "count: 4"});
  CHECK(four.metric("iops") == Approx(4 * one.metric("iops")).epsilon(0.01));
  CHECK(four.metric("latency_mean_us") == Approx(one.metric("latency_mean_us")).epsilon(0.01));
  CHECK(four.metric("initiator_cpu_us") == Approx(one.metric("initiator_cpu_us")).epsilon(0.01));
  // An initiator's last key counts until the last initiator ends.
  CHECK(four.metric("key_exposure_mean_us") ==
        Approx(one.metric("key_exposure_mean_us")).epsilon(0.2));
}

TEST_CASE("initiators queue for the target's one CPU") {
  // It spends 100 us on each command, and as much on each response.
  const auto of = [](const std::string& count) {
    return run({"ios: 20, queue_depth: 2", "count: " + count, "cpu_protocol: 100us"});
  };
  const Outcome two = of("2");
  const Outcome six = of("6");
  CHECK(two.metric("iops") == Approx(5000).epsilon(0.02));
  CHECK(six.metric("iops") == Approx(5000).epsilon(0.02));
  CHECK(six.part("target") == Approx(two.part("target")).epsilon(0.02));
  CHECK(six.part("queueing") > 3 * two.part("queueing"));
}

TEST_CASE("initiators share the target's link") {
  const std::string operation = GENERATE("read", "write");
  const Outcome outcome =
      run({.workload = "ios: 12, queue_depth: 4, io_size: 64KiB, operation: " + operation,
           .host = "count: 4",
           .rest = "fabric: {link: sdr}"});
  CHECK(outcome.metric("bandwidth_gbps") > 7);
  CHECK(outcome.metric("bandwidth_gbps") < 8);
}

TEST_CASE("initiators with different cards each register and negotiate in their own way") {
  const Outcome outcome = run({.workload = "ios: 10",
                               .host = "count: 2",
                               .rest = "fabric: {link: ddr}",
                               .guest = "device: arbel, count: 3"});
  CHECK(outcome.metric("remote_invalidates") == 2 * 10);
  CHECK_THAT(outcome.policy(), Contains("remote") && Contains("local_deferred"));
  REQUIRE(outcome.notes.size() == 2);
  CHECK_THAT(outcome.notes[0], Contains("for some initiators, because an FMR"));
}

TEST_CASE("a setting must suit every initiator, and the target is none of them") {
  const auto [workload, cause] = GENERATE(table<std::string, std::string>({
      {"initiator: [new, old], target: array, registration: fast_reg", "fast registration"},
      {"initiator: new, target: new1", "different nodes"},
      {"initiator: old, target: new", "is a group"},
      {"initiator: [new, new0], target: array", "repeats a node"},
      {"initiator: [], target: array", "at least one"},
  }));
  const std::string yaml =
      "name: test\nfabric: {link: ddr}\nnodes: {new: {device: connectx3, count: 2}, "
      "old: {device: arbel}, array: {device: connectx3}}\nworkload: {kind: iser, " +
      workload + "}";
  CHECK_THROWS_WITH(parse_study(yaml, "test.yaml").point(0), Contains(cause));
}

TEST_CASE("many initiators' data arrives intact under loss") {
  const Outcome outcome =
      run({.workload = "ios: 40, queue_depth: 4, operation: mixed, io_size: 16KiB",
           .host = "count: 3",
           .rest = "faults: [loss: {rate: 0.02}]"});
  CHECK(outcome.metric("retransmits") > 0);
  CHECK(outcome.metric("remote_invalidates") == 3 * 40);
}

TEST_CASE("skipping idle cycles changes nothing for many initiators") {
  const Text text{"ios: 4, warmup: 1, queue_depth: 2, operation: mixed", "count: 3"};
  CHECK(run(text).metrics == run(text, {.every_cycle = true}).metrics);
}

}  // namespace
}  // namespace hcasim::scenarios::iser
