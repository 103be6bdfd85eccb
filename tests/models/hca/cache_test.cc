// Why each of ConnectX-3's rates falls off a cliff. docs/caches.md describes the mechanisms.

#include <catch2/catch.hpp>
#include <utility>
#include <vector>

#include "tests/support/bench.h"

namespace hcasim::test {
namespace {

using hca::CacheKind;
using hca::Opcode;
using verbs::Region;

class Misses {
 public:
  Misses(const Node& node, CacheKind kind) {
    node.card.engine().probes().cache_missed.attach([this, kind](const hca::CacheMissed& miss) {
      if (miss.cache == kind) ++count_;
    });
  }

  // Since the last call.
  std::uint32_t take() { return std::exchange(count_, 0); }

 private:
  std::uint32_t count_ = 0;
};

verbs::SendRequest small_write(const Region& source, const Region& sink, std::uint64_t offset = 0) {
  return {.opcode = Opcode::rdma_write,
          .local = {source.whole()},
          .remote = {raw(sink.address) + offset, sink.key},
          .inline_data = true};
}

double latency_ns(const End& end, const verbs::SendRequest& request) {
  const Time start = sim::now();
  const verbs::Completion completion = end.complete(request);
  REQUIRE(completion.status == hca::Status::success);
  return to_microseconds(completion.visible_at - start) * 1000;
}

// Posts them all at once, and gives the mean time between their completions.
double interval_ns(const End& end, const std::vector<verbs::SendRequest>& requests) {
  for (const verbs::SendRequest& request : requests) end.post(request);
  const Time first = end.next().visible_at;
  Time last = first;
  for (std::size_t n = 1; n < requests.size(); ++n) last = end.next().visible_at;
  return to_microseconds(last - first) * 1000 / static_cast<double>(requests.size() - 1);
}

double cycles_ns(const presets::NodeConfig& node, Cycles cycles) {
  return 1000.0 * static_cast<double>(raw(cycles)) / node.card.clock_mhz;
}

// Leaves out the few nanoseconds that the TLPs themselves take.
double read_ns(const presets::NodeConfig& node) {
  return to_microseconds(2 * node.pcie.latency + node.pcie.memory_latency) * 1000;
}

// Of a key or a page.
double miss_ns(const presets::NodeConfig& node) {
  return read_ns(node) + cycles_ns(node, node.card.cache_fill);
}

TEST_CASE("a key that the MPT cache has lost costs one read of host memory") {
  BenchOptions options;
  options.node.card.mpt_cache_entries = 16;
  const std::uint32_t regions = GENERATE(16, 32);
  Bench bench{options};
  Misses misses{bench.b, CacheKind::mpt};
  bench.run([&] {
    const Ends ends = bench.connect();
    const Region source = bench.a.patterned(8);
    std::vector<verbs::SendRequest> writes;
    while (writes.size() < regions) {
      writes.push_back(small_write(source, bench.b.context->make_region(8, all_rights)));
    }
    for (const verbs::SendRequest& write : writes) ends.a.complete(write);
    const double warm = latency_ns(ends.a, writes.back());

    misses.take();
    const double added = latency_ns(ends.a, writes.front()) - warm;
    const bool fits = regions <= options.node.card.mpt_cache_entries;
    CHECK(misses.take() == (fits ? 0 : 1));
    CHECK(added == Approx(fits ? 0 : miss_ns(options.node)).margin(30));
  });
}

TEST_CASE("past the MTT cache's reach, writes go at the pace of one miss after another") {
  constexpr std::uint64_t line_reach = 8 * host::page_size;
  BenchOptions options;
  options.node.card.mtt_cache_entries = 16 * 8;
  const std::uint32_t lines = GENERATE(16, 32);
  Bench bench{options};
  Misses misses{bench.b, CacheKind::mtt};
  bench.run([&] {
    const Ends ends = bench.connect();
    const Region source = bench.a.patterned(8);
    const Region sink = bench.b.context->make_region(lines * line_reach, all_rights);
    std::vector<verbs::SendRequest> writes;
    while (writes.size() < lines) {
      writes.push_back(small_write(source, sink, writes.size() * line_reach));
    }
    interval_ns(ends.a, writes);

    misses.take();
    const double interval = interval_ns(ends.a, writes);
    if (lines == 16) {
      CHECK(misses.take() == 0);
      CHECK(interval < miss_ns(options.node) / 2);
    } else {
      CHECK(misses.take() == lines);
      CHECK(interval == Approx(miss_ns(options.node)).epsilon(0.12));
    }
  });
}

struct ManyQps {
  double total_ns = 0;
  std::uint32_t requester_misses = 0;
  std::uint32_t responder_misses = 0;
};

// One unacknowledged write on each of 24 QPs in turn, after a round that warms what it can.
ManyQps write_on_many_qps(const BenchOptions& options) {
  Bench bench{options};
  Misses requester{bench.a, CacheKind::qp_context};
  Misses responder{bench.b, CacheKind::qp_context};
  ManyQps result;
  bench.run([&] {
    const verbs::SendRequest write =
        small_write(bench.a.patterned(8), bench.b.context->make_region(8, all_rights));
    std::vector<End> ends;
    while (ends.size() < 24) ends.push_back(bench.connect({.service = hca::Service::uc}).a);
    for (int round = 0; round < 2; ++round) {
      const Time start = sim::now();
      for (const End& end : ends) end.post(write);
      for (const End& end : ends) REQUIRE(end.next().status == hca::Status::success);
      const double total_ns = to_microseconds(sim::now() - start) * 1000;
      sim::sleep_for(std::chrono::microseconds{50});
      result = {total_ns, requester.take(), responder.take()};
    }
  });
  return result;
}

TEST_CASE("a requester with too many QPs overlaps only a few of their misses") {
  BenchOptions options;
  CHECK(write_on_many_qps(options).requester_misses == 0);

  options.node.card.qp_cache_entries = 8;
  options.node.pcie.memory_latency = std::chrono::microseconds{2};  // far slower than posting
  const std::uint32_t fills = options.node.card.qp_cache_fills = GENERATE(1, 2);
  const ManyQps run = write_on_many_qps(options);
  CHECK(run.requester_misses == 24);
  // The first miss goes alone, since no other doorbell has come yet.
  const std::uint32_t rounds = 1 + (23 + fills - 1) / fills;
  CHECK(run.total_ns > rounds * read_ns(options.node));
  CHECK(run.total_ns < 1.08 * rounds * read_ns(options.node));
}

TEST_CASE("inbound writes have no cliff where outbound ones have, unless they share one cache") {
  BenchOptions options;
  options.node.card.qp_cache_entries = 8;
  CHECK(write_on_many_qps(options).responder_misses == 0);
  options.node.card.responder_cache_entries = 0;
  CHECK(write_on_many_qps(options).responder_misses == 24);
}

TEST_CASE("a responder needs the whole context to answer a read, and not to take a write") {
  BenchOptions options;
  options.node.card.qp_cache_entries = 8;
  const Opcode opcode = GENERATE(Opcode::rdma_write, Opcode::rdma_read);
  Bench bench{options};
  Misses misses{bench.b, CacheKind::qp_context};
  bench.run([&] {
    const verbs::SendRequest request{.opcode = opcode,
                                     .local = {bench.a.patterned(8).whole()},
                                     .remote = bench.b.patterned(8).remote()};
    std::vector<End> ends;
    while (ends.size() < 16) ends.push_back(bench.connect().a);
    for (const End& end : ends) REQUIRE(end.complete(request).status == hca::Status::success);
    CHECK(misses.take() == (opcode == Opcode::rdma_read ? 16 : 0));
  });
}

TEST_CASE("payload that follows a scatter list holds the receive stage longer than a write") {
  BenchOptions options;
  hca::Config& card = options.node.card;
  card.receive.interval = Cycles{200};
  card.receive_scatter = Cycles{300};
  const Opcode opcode = GENERATE(Opcode::rdma_write, Opcode::send, Opcode::rdma_read);
  Bench bench{options};
  bench.run([&] {
    const Ends ends = bench.connect();
    const Region local = bench.a.patterned(8);
    const Region remote = bench.b.patterned(8);
    for (int n = 0; n < 32; ++n) ends.b.post_receive(remote.whole());
    const std::vector<verbs::SendRequest> requests(
        8, {.opcode = opcode, .local = {local.whole()}, .remote = remote.remote()});
    interval_ns(ends.a, requests);
    const Cycles expected{opcode == Opcode::rdma_write ? 200 : 500};
    CHECK(interval_ns(ends.a, requests) == Approx(cycles_ns(options.node, expected)).epsilon(0.02));
  });
}

TEST_CASE("registering and deregistering take a command, and the CPU's time for each page") {
  const BenchOptions options;
  const presets::NodeConfig& node = options.node;
  Bench bench{options};
  bench.run([&] {
    const auto costs_us = [&](std::uint64_t pages) {
      const Time start = sim::now();
      const Region region = bench.a.context->make_region(pages * host::page_size);
      const Time registered = sim::now();
      REQUIRE(bench.a.driver().deregister_region(region.key) == verbs::Errno::ok);
      return std::pair{to_microseconds(registered - start),
                       to_microseconds(sim::now() - registered)};
    };
    costs_us(256);  // maps the tables' memory
    const auto small = costs_us(1);
    const auto large = costs_us(256);
    CHECK(large.first - small.first ==
          Approx(255 * to_microseconds(node.cpu.pin_page)).margin(0.01));
    CHECK(large.second - small.second ==
          Approx(255 * to_microseconds(node.cpu.unpin_page)).margin(0.01));
    // LITE, SOSP 2017, figure 8.
    CHECK(small.first == Approx(30).epsilon(0.04));
    CHECK(small.second == Approx(39).epsilon(0.04));
  });
}

}  // namespace
}  // namespace hcasim::test
