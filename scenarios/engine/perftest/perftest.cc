#include "scenarios/engine/perftest/perftest.h"

#include <algorithm>
#include <optional>

#include "scenarios/engine/observers/quantiles.h"
#include "scenarios/engine/perftest/loops.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace {

using perftest::Program;
using perftest::Turn;
using enum PerftestKind;

Metrics latency_metrics(const sim::Distribution& latencies) {
  return {{"latency_median_us", latencies.percentile_us(50)},
          {"latency_mean_us", latencies.mean_us()},
          {"latency_p99_us", latencies.percentile_us(99)}};
}

Metrics bandwidth_metrics(const PerftestSettings& settings, Time elapsed) {
  const double rate_mops = static_cast<double>(settings.iterations) / to_microseconds(elapsed);
  return {{"bandwidth_gbps", rate_mops * settings.size * 8 / 1000},
          {"message_rate_mops", rate_mops}};
}

// What the client has measured: one or the other.
struct Timings {
  sim::Distribution latencies;
  Time elapsed{};
};

Timings run_client(Program& client) {
  switch (client.settings().test) {
    case write_lat: return {.latencies = ping_pong_by_write(client, Turn::first)};
    case send_lat: return {.latencies = ping_pong_by_send(client, Turn::first)};
    case read_lat:
    case atomic_lat: return {.latencies = fetch_one_at_a_time(client)};
    case atomic_bw: return {.elapsed = stream_atomics(client)};
    default: return {.elapsed = stream(client)};
  }
}

Metrics metrics_of(const PerftestSettings& settings, const Timings& timings) {
  return measures_bandwidth(settings.test) ? bandwidth_metrics(settings, timings.elapsed)
                                           : latency_metrics(timings.latencies);
}

void run_server(Program& server) {
  switch (server.settings().test) {
    case write_lat: ping_pong_by_write(server, Turn::second); break;
    case send_lat: ping_pong_by_send(server, Turn::second); break;
    case send_bw: receive_stream(server); break;
    default: break;  // its card does all the work
  }
}

void post_first_receives(PerftestKind test, Program& client, Program& server) {
  if (test == send_lat) client.post_receives();
  if (test == send_lat || test == send_bw) server.post_receives();
}

// The client has checked its atomics.
void verify(PerftestKind test, const Program& client, const Program& server) {
  if (uses_atomics(test)) return;
  if (test != write_bw && test != send_bw) client.verify_sink();
  if (test != read_lat && test != read_bw) server.verify_sink();
}

}  // namespace

PointResult run_perftest(System& system, const PerftestSettings& settings) {
  std::optional<Program> client;
  std::optional<Program> server;
  Timings measured;
  system.spawn("the client", [&] {
    client.emplace(system, settings.client, settings);
    server.emplace(system, settings.server, settings);
    Program::connect(*client, *server);
    post_first_receives(settings.test, *client, *server);
    system.end_setup();
    system.spawn("the server", [&] { run_server(*server); });
    measured = run_client(*client);
  });
  const bool finished = system.run();
  PointResult result = system.result();
  if (!finished) return result;
  try {
    verify(settings.test, client.value(), server.value());
  } catch (const Failure& failure) {
    result.failures.emplace_back(failure.what());
  }
  std::ranges::move(metrics_of(settings, measured), std::back_inserter(result.metrics));
  add_distribution(result, "latency", measured.latencies);
  return result;
}

std::vector<std::string> perftest_metric_names(const PerftestSettings& settings) {
  const Metrics metrics = metrics_of(settings, {.elapsed = Time{1}});
  std::vector<std::string> names;
  for (const Metric& metric : metrics) names.push_back(metric.name);
  return names;
}

}  // namespace hcasim::scenarios
