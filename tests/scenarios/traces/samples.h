#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/scenarios/run/run.h"

namespace hcasim::scenarios::testing {

inline std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream{file}.rdbuf();
  return text.str();
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "hcasim-traces-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct Traced {
  PointResult result;
  std::string vcd;
  std::string timeline;
};

inline Traced trace(const Scenario& scenario, RunOptions options = {}) {
  const ScratchFolder folder;
  options.vcd = folder / "signals.vcd";
  options.timeline = folder / "timeline.json";
  return {run_point(scenario, options), contents_of(*options.vcd), contents_of(*options.timeline)};
}

// On the nodes `a` and `b`.
inline Scenario workload_on(const std::string& device, const std::string& workload,
                            const Settings& settings = {}) {
  return scenario_of(
      fmt::format(
          "name: test\nnodes: {{a: {{device: {0}}}, b: {{device: {0}}}}}\nworkload: {{{1}}}",
          device, workload),
      settings);
}

inline const std::string short_iser = "kind: iser, initiator: a, target: b, ios: 6, queue_depth: 3";
inline const std::string short_perftest =
    "kind: perftest, client: a, server: b, test: send_lat, size: 64, iterations: 5";
inline const std::string short_traffic =
    "kind: traffic, pattern: incast, from: a, to: b, size: 5KiB, depth: 2, messages: 4";

// A window is bound at about 10 us, and invalidated by a send at about 20 us.
inline Scenario life_of_a_window() {
  return script_of(R"(
  - wait: 10us
  - bind_mw: {qp: s, window: win, region: far, access: [remote_write]}
  - expect_send: {qp: s}
  - recv: {qp: s, region: far}
  - wait: 10us
  - send: {qp: c, region: near, length: 1KiB, invalidate: win}
  - expect_recv: {qp: s, invalidated: win}
  - expect_send: {qp: c})");
}

inline Scenario write_to_a_dead_key() {
  return script_of(R"(
  - bind_mw: {qp: s, window: win, region: far, access: [remote_write]}
  - local_inv: {qp: s, key: win}
  - expect_send: {qp: s}
  - expect_send: {qp: s}
  - rdma_write: {qp: c, region: near, length: 64, remote: win}
  - expect_send: {qp: c, status: rem_access_err}
  - expect_event: {node: server, type: qp_access_err})");
}

}  // namespace hcasim::scenarios::testing
