// What `hcasim vm` says of a guest. A boot is slow, so one serves for all.
#include <catch2/catch.hpp>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

using Catch::Contains;

// The first cases are sound, on every service and with BlueFlame. The last two meet known bugs of
// libmlx4, and a case that fails is of no account here.
constexpr const char* script = R"(
  for case in opcodes-rc opcodes-ud entries-uc srq-lists xrc invalidate-local invalidate-send \
              empty-entry-read refuse-inline-late; do
    "$0" $case || true
  done)";

void check_findings(const Finished& run, const nlohmann::json& point) {
  CHECK(run.status == 1);
  CHECK_THAT(run.err, Contains("wqe-segment-invalid: the scatter list of rdma_read has an inline"));
  CHECK_THAT(run.err, !Contains("sq-headroom-unstamped"));

  std::map<std::string, bool> allowed;
  for (const auto& finding : point.at("findings")) {
    allowed[finding.at("rule").get<std::string>()] = finding.at("allowed").get<bool>();
  }
  CHECK(allowed ==
        decltype(allowed){{"sq-headroom-unstamped", true}, {"wqe-segment-invalid", false}});
}

TEST_CASE_METHOD(Workspace, "a guest is reported on as a hosted program is") {
  const Finished run = hcasim({"vm", "--strict", "--allow", "sq-headroom-unstamped", "--pcap",
                               "--out", "out", "--", "sh", "-c", script, HCASIM_CASES});
  INFO(run.out << run.err);
  const auto point = nlohmann::json::parse(read("out/results.json")).at("points").at(0);
  check_findings(run, point);

  CHECK_THAT(run.err, Contains("because the key is not valid"));
  CHECK_THAT(run.err, Contains("invalidated by a local invalidate on QP"));
  CHECK_THAT(run.err, Contains("invalidated by a send-with-invalidate from mlx4_0"));

  const auto& metrics = point.at("metrics");
  CHECK(metrics.at("packets") > 100);
  CHECK(metrics.at("local_invalidates") == 1);
  CHECK(metrics.at("remote_invalidates") == 3);
  CHECK_FALSE(metrics.contains("simulated_us"));

  CHECK_THAT(read("out/results.csv"), Contains("remote_invalidates"));
  CHECK_THAT(read("out/junit.xml"), Contains("wqe-segment-invalid"));
  CHECK_THAT(read("out/report.html"), Contains("function, not time"));
  CHECK(read("out/point-0/wire.pcap").size() > 10'000);

  const std::string requests = read("out/point-0/requests.csv");
  CHECK_THAT(requests, Catch::StartsWith("node,qpn,service,doorbell,"));
  CHECK_THAT(requests, Contains(",mlx,"));
  CHECK_THAT(requests, Contains(",local_inv,signaled+strong_ordering,"));
  CHECK_THAT(requests, Contains(",send_with_inv,signaled+solicited,"));
}

}  // namespace
}  // namespace hcasim::test
