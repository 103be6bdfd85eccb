#include <algorithm>
#include <string>
#include <vector>

#include "scenarios/engine/iser/iser.h"
#include "scenarios/engine/system.h"
#include "tests/scenarios/iser/outcome.h"

namespace hcasim::scenarios::iser {
namespace {

using Catch::Contains;
using namespace std::string_literals;

auto every_policy() {
  return Catch::Generators::values(
      {"remote"s, "local_deferred"s, "local_posted"s, "local_awaited"s});
}

TEST_CASE("each policy posts what its Linux driver posts for a read") {
  const auto [policy, initiator, target] = GENERATE(table<std::string, Lines, std::string>({
      {"remote", {"fast_reg send*", "fast_reg send*"}, "rdma_write send_with_inv*"},
      {"local_deferred", {"fast_reg send*", "local_inv fast_reg send*"}, "rdma_write send*"},
      {"local_posted",
       {"fast_reg send*", "local_inv", "fast_reg send*", "local_inv"},
       "rdma_write send*"},
      {"local_awaited",
       {"fast_reg send*", "local_inv*", "fast_reg send*", "local_inv*"},
       "rdma_write send*"},
  }));
  const Outcome outcome = run({"ios: 2, invalidation: " + policy});
  CHECK(outcome.policy() == policy);
  CHECK(outcome.initiator_posts == initiator);
  CHECK(outcome.target_posts == Lines{target, target});
  CHECK(outcome.notes.empty());
}

TEST_CASE("a write's requests depend on how much of it is immediate") {
  const auto [settings, command, target,
              note] = GENERATE(table<std::string, std::string, Lines, std::string>({
      {"io_size: 4KiB", "send/2*", {"send*"}, "registers nothing"},
      {"io_size: 8KiB", "fast_reg send/2*", {"send*"}, "invalidated locally"},
      {"io_size: 8KiB, immediate_lkey: dma", "fast_reg send/3*", {"send*"}, "advertises no key"},
      {"io_size: 8KiB, registration: window", "send/2*", {"send*"}, "registers nothing"},
      {"io_size: 16KiB", "fast_reg send/2*", {"rdma_read/2*", "send_with_inv*"}, ""},
      {"io_size: 4KiB, immediate_data: 0", "fast_reg send*", {"rdma_read*", "send_with_inv*"}, ""},
      {"io_size: 132KiB, registration: window",
       "bind_mw send/2*",
       {"rdma_read/30 rdma_read*", "send_with_inv*"},
       ""},
  }));
  const Outcome outcome = run({"ios: 1, operation: write, " + settings});
  CHECK(outcome.initiator_posts == Lines{command});
  CHECK(outcome.target_posts == target);
  REQUIRE(outcome.notes.size() == (note.empty() ? 0 : 1));
  if (!note.empty()) CHECK_THAT(outcome.notes[0], Contains(note));
}

TEST_CASE("signal_every leaves commands unsignalled") {
  CHECK(run({"ios: 3, signal_every: 2"}).initiator_posts ==
        Lines{"fast_reg send", "fast_reg send*", "fast_reg send"});
  run({"ios: 600, signal_every: 128, queue_depth: 2, invalidation: " + GENERATE(every_policy())});
}

TEST_CASE("remote invalidation falls back to local_deferred, and says why") {
  const auto [text, why] = GENERATE(table<Text, std::string>({
      {{.workload = "ios: 10, io_size: 8KiB", .array = "memory_extensions: false"},
       "the card of array lacks"},
      {{"ios: 10, io_size: 8KiB, always_register: false"}, "only with always_register"},
  }));
  const Outcome outcome = run(text);
  CHECK(outcome.policy() == "local_deferred");
  CHECK(outcome.metric("remote_invalidates") == 0);
  CHECK(outcome.metric("local_invalidates") == 9);
  REQUIRE(outcome.notes.size() == 1);
  CHECK_THAT(outcome.notes[0], Contains(why));
}

TEST_CASE("without always_register one page goes under a key that never dies") {
  const Outcome outcome = run({"ios: 101, always_register: false, invalidation: local_awaited"});
  CHECK(outcome.initiator_posts == Lines(101, "send*"));
  CHECK(outcome.metric("key_exposure_mean_us") ==
        Approx(50 * outcome.metric("latency_mean_us")).epsilon(0.05));
  REQUIRE(outcome.notes.size() == 1);
  CHECK_THAT(outcome.notes[0], Contains("global key"));
}

TEST_CASE("every key is invalidated once, by whom the policy says") {
  const std::string policy = GENERATE(every_policy());
  const std::string registration = GENERATE("fast_reg", "window");
  const std::string depth = GENERATE("1", "8");
  // At depth 1 the one key's tag wraps.
  const Outcome outcome =
      run({"ios: 300, warmup: 20, operation: mixed, io_size: 12KiB, "
           "invalidation: " +
           policy + ", registration: " + registration + ", queue_depth: " + depth});
  CHECK(outcome.metric("remote_invalidates") == (policy == "remote" ? 300 : 0));
  CHECK(outcome.metric("local_invalidates") == (policy == "remote" ? 0 : 300));
  CHECK(outcome.metric("retransmits") == 0);
  const bool dead_at_completion = policy == "remote" || policy == "local_awaited";
  CHECK((outcome.metric("key_exposure_mean_us") == 0) == dead_at_completion);
}

TEST_CASE("on an idle connection remote is fastest and local_awaited is slowest") {
  const auto of = [](const std::string& policy) {
    return run({"ios: 50, warmup: 5, invalidation: " + policy});
  };
  const Outcome remote = of("remote");
  const Outcome deferred = of("local_deferred");
  const Outcome awaited = of("local_awaited");
  CHECK(remote.metric("latency_mean_us") < deferred.metric("latency_mean_us"));
  CHECK(deferred.metric("latency_mean_us") < awaited.metric("latency_mean_us"));
  CHECK(remote.metric("initiator_cpu_us") < deferred.metric("initiator_cpu_us"));
  CHECK(deferred.metric("initiator_cpu_us") < awaited.metric("initiator_cpu_us"));
  CHECK(awaited.part("pcie") > remote.part("pcie"));
  CHECK(remote.part("ordering_stall") == 0);
  CHECK(remote.metric("iops") * remote.metric("latency_mean_us") == Approx(1e6));
}

TEST_CASE("an awaited local invalidation costs more than a remote one, polled or by interrupt") {
  const std::string load =
      GENERATE("ios: 20, operation: read", "ios: 20, io_size: 512",
               "ios: 10, operation: write, io_size: 64KiB", "ios: 200, queue_depth: 16");
  const std::string completion = GENERATE("poll", "interrupt");
  const std::string settings = load + ", warmup: 16, completion: " + completion;
  const Outcome awaited = run({settings + ", invalidation: local_awaited"});
  const Outcome remote = run({settings + ", invalidation: remote"});
  CAPTURE(settings);
  CHECK(awaited.metric("latency_mean_us") > remote.metric("latency_mean_us"));
  CHECK(awaited.metric("iops") < remote.metric("iops"));
  CHECK(awaited.metric("initiator_cpu_us") > remote.metric("initiator_cpu_us"));
}

TEST_CASE("interrupts widen the gap between awaited and remote invalidation") {
  const auto gap_us = [](const std::string& completion) {
    const std::string settings = "ios: 20, warmup: 5, completion: " + completion;
    return run({settings + ", invalidation: local_awaited"}).metric("latency_mean_us") -
           run({settings + ", invalidation: remote"}).metric("latency_mean_us");
  };
  CHECK(gap_us("interrupt") > gap_us("poll"));
}

TEST_CASE("an invalidation drops its own translations, and not those of the queues") {
  const Outcome outcome = run({"ios: 50, warmup: 5, invalidation: " + GENERATE(every_policy())});
  CHECK(outcome.metric("mtt_cache_misses") == 50);  // each I/O's newly registered page
}

TEST_CASE("a remote invalidation costs nothing while the data is still crossing PCIe") {
  const std::string settings =
      "ios: 20, warmup: 20, completion: " + GENERATE("poll"s, "interrupt"s);
  const auto of = [&](const std::string& size, const std::string& cycles) {
    return run({settings + ", io_size: " + size, "invalidate: " + cycles});
  };
  const Outcome hidden = of("4KiB", "120");
  CHECK(hidden.part("invalidation") == 0);
  CHECK(hidden.metric("latency_mean_us") ==
        Approx(of("4KiB", "30").metric("latency_mean_us")).margin(0.005));
  CHECK(of("512", "120").part("invalidation") == Approx(120 / 427.0).margin(0.001));
}

TEST_CASE("a cost shows in its own part of the breakdown") {
  // 427 cycles are a microsecond. Even the cheap invalidation is too long to hide behind the data.
  const auto [cheap, dear, part, rise] = GENERATE(table<Text, Text, std::string, double>({
      {{.host = "invalidate: 300"}, {.host = "invalidate: 727"}, "invalidation", 1},
      {{.host = "fast_register: 200"}, {.host = "fast_register: 627"}, "registration", 1},
      {{.host = "cpu_protocol: 1us"}, {.host = "cpu_protocol: 2us"}, "host_cpu", 2},
      {{.array = "cpu_protocol: 1us"}, {.array = "cpu_protocol: 2us"}, "target", 2},
      {{}, {.workload = "target_service_time: 10us"}, "target", 10},
  }));
  const std::string settings = "ios: 20, warmup: 20, invalidation: " + GENERATE(every_policy());
  const Outcome before = run({settings, cheap.host, cheap.array});
  const Outcome after = run({settings + ", " + dear.workload, dear.host, dear.array});
  INFO(settings << ": " << part);
  const bool is_another_ios_request = before.policy() == "local_posted" && part == "invalidation";
  CHECK(after.part(part) - before.part(part) ==
        Approx(is_another_ios_request ? 0 : rise).margin(0.01));
}

TEST_CASE("under load, waiting for acknowledgements is an ordering stall") {
  const std::string settings = "ios: 300, queue_depth: 16";
  const Outcome acknowledged = run({settings, "strong_ordering: acknowledged"});
  const Outcome transmitted = run({settings, "strong_ordering: transmitted"});
  CHECK(acknowledged.part("ordering_stall") > transmitted.part("ordering_stall"));
  CHECK(acknowledged.part("ordering_stall") > acknowledged.part("queueing"));
  CHECK(acknowledged.metric("iops") < transmitted.metric("iops"));
}

TEST_CASE("under load, a local invalidate adds its time to the send queue's cycle") {
  const std::string ordering = GENERATE("acknowledged", "transmitted");
  const auto us_per_io = [&](const std::string& cycles) {
    return 1e6 / run({"ios: 600, warmup: 64, queue_depth: 16, invalidation: local_deferred",
                      "strong_ordering: " + ordering + ", invalidate: " + cycles})
                     .metric("iops");
  };
  // Both are long enough for one I/O's data to have landed before the next registration starts.
  CHECK(us_per_io("2854") - us_per_io("2427") == Approx(1).margin(0.01));
}

TEST_CASE("the target's service times overlap") {
  const Outcome outcome = run({"ios: 160, queue_depth: 8, target_service_time: 1ms"});
  CHECK(outcome.metric("iops") == Approx(8000).epsilon(0.02));
}

TEST_CASE("interrupts cost each end its interrupt time") {
  const std::string settings = "ios: 20, signal_every: 64, target_service_time: 20us";
  const Outcome polled = run({settings});
  const Outcome woken = run({settings + ", completion: interrupt", "cpu_interrupt: 5us"});
  CHECK(woken.part("host_cpu") > polled.part("host_cpu") + 5);
  CHECK(woken.part("target") > polled.part("target"));
  CHECK(woken.metric("initiator_cpu_us") ==
        Approx(polled.metric("initiator_cpu_us") + 5).margin(0.1));
}

TEST_CASE("the smallest and the largest settings work") {
  run({GENERATE(
      "ios: 3, io_size: 512, queue_depth: 8, operation: mixed",
      "ios: 4, io_size: 2044KiB, queue_depth: 2, operation: mixed",
      "ios: 1200, io_size: 512, queue_depth: 512, invalidation: local_posted",
      "ios: 4, io_size: 68KiB, immediate_data: 64KiB, immediate_lkey: dma, operation: write",
      "ios: 4, io_size: 5KiB, immediate_data: 1536, operation: write")});
}

TEST_CASE("data arrives intact under loss") {
  const std::string policy = GENERATE(every_policy());
  const std::string registration = GENERATE("fast_reg", "window");
  const std::string ordering = GENERATE("acknowledged", "transmitted");
  const Outcome outcome = run({.workload = "ios: 200, queue_depth: 8, operation: mixed, "
                                           "io_size: 16KiB, invalidation: " +
                                           policy + ", registration: " + registration,
                               .host = "strong_ordering: " + ordering,
                               .rest = "faults: [{loss: {rate: 0.02}}]"});
  CHECK(outcome.metric("retransmits") > 0);
  CHECK(outcome.metric("remote_invalidates") == (policy == "remote" ? 200 : 0));
  CHECK(outcome.notes.size() == (registration == "fast_reg" ? 1 : 0));
}

TEST_CASE("immediate data that is sent again can find its key invalidated") {
  const std::string settings = "ios: 2, operation: write, io_size: 16KiB, ";
  const std::string lost_ack = "faults: [{drop: {from: array, packet: ack, nth: 1}}]";

  const Outcome safe = run({.workload = settings + "immediate_lkey: auto", .rest = lost_ack});
  CHECK(safe.metric("retransmits") > 0);
  CHECK_THAT(safe.notes.at(0), Contains("DMA lkey"));

  const Outcome failed =
      attempt({.workload = settings + "immediate_lkey: registered", .rest = lost_ack});
  REQUIRE(failed.failures.size() == 1);
  CHECK_THAT(failed.failures[0],
             Contains("initiator on host") && Contains("loc_prot_err") && Contains("invalidated"));
}

TEST_CASE("a dead link fails the point with its cause") {
  const Outcome outcome =
      attempt({.workload = "ios: 100", .rest = "faults: [{link_down: {at: 50us}}]"});
  REQUIRE(outcome.failures.size() == 1);
  CHECK_THAT(outcome.failures[0], Contains("retry_exc_err"));
}

TEST_CASE("results repeat, also when every cycle is simulated") {
  const Text text{"ios: 8, queue_depth: 3, operation: mixed, io_size: 12KiB, invalidation: " +
                  GENERATE("remote"s, "local_awaited"s)};
  const PointResult& first = run(text);
  const PointResult& again = run(text);
  const PointResult& ticked = run(text, {.every_cycle = true});
  CHECK(first == again);
  CHECK(first == ticked);
}

TEST_CASE("a run gives the metrics that were promised") {
  Lines names;
  for (const Metric& metric : run({"ios: 1"}).metrics) names.push_back(metric.name);
  CHECK(names == metric_names(scenario_of({"ios: 1"})));
}

}  // namespace
}  // namespace hcasim::scenarios::iser
