#include <algorithm>

#include "tests/scenarios/iser/outcome.h"

// iSER on cards other than two ConnectX-3s.
namespace hcasim::scenarios::iser {
namespace {

using Catch::Contains;

struct Pairing {
  std::string initiator;
  std::string target;
  std::string link;
};

Text on(const Pairing& cards, const std::string& workload) {
  return {.workload = workload,
          .rest = "fabric: {link: " + cards.link + ", topology: switch, mtu: 2048}",
          .host_device = cards.initiator,
          .array_device = cards.target};
}

const Pairing x722s{"x722", "x722", "10gbe"};
const Pairing tavors{"tavor", "tavor", "sdr"};
const Pairing arbels{"arbel", "arbel", "ddr"};
const Pairing arbel_target{"connectx3", "arbel", "ddr"};
const Pairing arbel_initiator{"arbel", "connectx3", "ddr"};

auto every_pairing() {
  return Catch::Generators::values({x722s, tavors, arbels, arbel_target, arbel_initiator});
}

TEST_CASE("reads run on every pair of cards, at each size, depth and policy") {
  const Pairing cards = GENERATE(every_pairing());
  const std::string size = GENERATE("4KiB", "64KiB");
  const std::string depth = GENERATE("1", "32");
  const std::string policy = GENERATE("local_awaited", "local_deferred", "remote");
  CAPTURE(cards.initiator, cards.target);
  const Outcome outcome = run(on(cards, "ios: 70, io_size: " + size + ", queue_depth: " + depth +
                                            ", invalidation: " + policy));
  const bool remote = policy == "remote" && cards.link == "10gbe";
  CHECK(outcome.policy() == (policy == "remote" && !remote ? "local_deferred" : policy));
  CHECK(outcome.metric("remote_invalidates") == (remote ? 70 : 0));
  CHECK(outcome.metric("retransmits") == 0);
  CHECK((outcome.metric("key_exposure_mean_us") > 0) == (outcome.policy() == "local_deferred"));
  CHECK(outcome.uncalibrated == (cards.link == "10gbe" ? Lines{"x722"} : Lines{}));
}

TEST_CASE("every pair of cards runs the workload's extremes") {
  const Pairing cards = GENERATE(every_pairing());
  const std::string workload =
      GENERATE("ios: 40, warmup: 5, io_size: 20992, queue_depth: 4, completion: interrupt",
               "ios: 6, io_size: 2044KiB, queue_depth: 3, immediate_data: 512",
               "ios: 1100, io_size: 512, queue_depth: 512, signal_every: 100, immediate_data: 0",
               "ios: 8, io_size: 128KiB, immediate_data: 64KiB, immediate_lkey: dma",
               "ios: 20, always_register: false, invalidation: local_posted");
  CAPTURE(cards.initiator, cards.target);
  CHECK(run(on(cards, "operation: mixed, " + workload)).metric("retransmits") == 0);
}

TEST_CASE("every pair of cards recovers from loss") {
  const Pairing cards = GENERATE(every_pairing());
  CAPTURE(cards.initiator, cards.target);
  Text text = on(cards, "operation: mixed, ios: 100, io_size: 16KiB, queue_depth: 4");
  text.rest += "\nfaults: [loss: {rate: 0.01}]";
  CHECK(run(text).metric("retransmits") > 0);
}

TEST_CASE("a target on an InfiniHost declines remote invalidation") {
  const Outcome outcome = run(on(arbel_target, "ios: 2"));
  CHECK(outcome.initiator_posts == Lines{"fast_reg send*", "local_inv fast_reg send*"});
  CHECK(outcome.target_posts == Lines(2, "rdma_write send*"));
  CHECK_THAT(outcome.notes.at(0), Contains("array lacks the memory management extensions"));
}

TEST_CASE("an initiator with FMRs posts only commands, and offers no remote invalidation") {
  const Outcome outcome = run(on(arbel_initiator, "ios: 2"));
  CHECK(outcome.initiator_posts == Lines(2, "send*"));
  CHECK(outcome.target_posts == Lines(2, "rdma_write send*"));
  CHECK(outcome.metric("local_invalidates") == 0);
  CHECK_THAT(outcome.notes.at(0), Contains("an FMR cannot be invalidated"));
}

TEST_CASE("a batch of FMRs shares one sync, and its keys live the longer for it") {
  const Pairing cards = GENERATE(tavors, arbels);
  const Outcome each = run(on(cards, "ios: 129, invalidation: local_awaited"));
  const Outcome by_8 = run(on(cards, "ios: 129, invalidation: local_deferred, fmr_batch: 8"));
  const Outcome by_32 = run(on(cards, "ios: 129, invalidation: local_posted"));
  const double sync_us = each.part("invalidation");
  CHECK(each.part("registration") > 0);
  CHECK(by_32.part("invalidation") > 0);
  CHECK(by_32.part("invalidation") < by_8.part("invalidation"));
  CHECK(by_8.part("invalidation") < sync_us / 2);
  CHECK(by_32.metric("latency_mean_us") < each.metric("latency_mean_us"));

  // A key waits, on average, for half of the other I/Os of its batch.
  CHECK(each.metric("key_exposure_mean_us") == 0);
  CHECK(by_32.metric("key_exposure_mean_us") ==
        Approx(15.5 * by_32.metric("latency_mean_us")).epsilon(0.1));
}

TEST_CASE("an iWARP target registers the sink of a read, and closes it in either way") {
  const std::string writes = "operation: write, ios: 3, io_size: 64KiB";
  const Outcome by_read = run(on(x722s, writes));
  const Outcome by_request = run(on(x722s, writes + ", sink_invalidation: local_inv"));
  CHECK(by_read.target_posts.at(0) == "fast_reg rdma_read* invalidating its sink");
  CHECK(by_request.target_posts.at(0) == "fast_reg rdma_read local_inv* with a flag");
  for (const Outcome& outcome : {by_read, by_request}) {
    CHECK(outcome.target_posts.at(1) == "send_with_inv*");
    CHECK(outcome.metric("local_invalidates") == 3);
    CHECK(outcome.metric("remote_invalidates") == 3);
  }
}

TEST_CASE("a fenced local invalidate holds up the reads behind it") {
  const std::string writes = "operation: write, immediate_data: 0, ios: 200, queue_depth: 16";
  const Outcome by_read = run(on(x722s, writes));
  const Outcome by_request = run(on(x722s, writes + ", sink_invalidation: local_inv"));
  CHECK(by_read.metric("iops") > by_request.metric("iops"));
}

TEST_CASE("skipping idle cycles changes nothing on any pair of cards") {
  const Text text = on(GENERATE(every_pairing()), "operation: mixed, ios: 6, io_size: 16KiB");
  CHECK(run(text).metrics == run(text, {.every_cycle = true}).metrics);
}

}  // namespace
}  // namespace hcasim::scenarios::iser
