// Linux's requests are those that the guest has just posted, and the workload's are recorded here
// by the same observer. Neither is written down.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "driver_shim/checker/card_side/request_log.h"
#include "scenarios/engine/iser/iser.h"
#include "scenarios/engine/system.h"
#include "tests/scenarios/iser/bench.h"
#include "tests/vm/iser/exchanges.h"
#include "tests/vm/iser/probes.h"

namespace hcasim::test::iser {
namespace {

bool is_marker(const Exchange& exchange) {
  return std::ranges::any_of(exchange, [](const Row& request) {
    return request.at("opcode") == "rdma_write" &&
           request.at("lengths") == std::to_string(marker.bytes);
  });
}

// For each probe. The guest's first session has always_register on, and its second has it off.
std::vector<std::string> posted_by_linux(bool always_register) {
  std::ifstream record{HCASIM_GUEST_OUT "/requests.csv"};
  const std::vector<Exchange> exchanges = split_into_exchanges(read_table(record));
  std::vector<std::size_t> markers;
  for (std::size_t i = 0; i < exchanges.size(); ++i) {
    if (is_marker(exchanges[i])) markers.push_back(i);
  }
  REQUIRE(markers.size() == 2);

  std::vector<std::string> posted;
  for (std::size_t at = markers[always_register ? 0 : 1]; posted.size() < probes.size(); at += 2) {
    posted.push_back(describe(exchanges.at(at + 2), exchanges.at(at + 1)));
  }
  return posted;
}

// But for `setting`, the workload has its defaults, as Linux has.
std::string posted_by_workload(const Probe& probe, const std::string& setting) {
  const scenarios::Scenario scenario = scenarios::iser::scenario_of(
      {fmt::format("ios: 2, operation: {}, io_size: {}, {}", probe.writes ? "write" : "read",
                   probe.bytes, setting)});
  const auto& settings = std::get<scenarios::IserSettings>(scenario.workload);
  scenarios::System system{scenario, {}};

  std::stringstream record;
  record << checker::request_csv_header << '\n';
  const auto write = [&](const checker::PostedRequest& request) {
    record << checker::csv_row(request) << '\n';
  };
  const checker::RequestLog initiator{"initiator",
                                      system.node(settings.initiators[0].node).engine(), write};
  const checker::RequestLog target{"target", system.node(settings.target).engine(), write};
  scenarios::iser::require_passed(scenarios::run_iser(system, settings));

  const std::vector<Exchange> exchanges = split_into_exchanges(read_table(record));
  REQUIRE(exchanges.size() == 3);  // the login comes first
  return describe(exchanges[2], exchanges[1]);
}

TEST_CASE("the workload posts Linux's requests, in its order and with its flags", "[requests]") {
  const bool always_register = GENERATE(true, false);
  const std::vector<std::string> by_linux = posted_by_linux(always_register);
  const std::string setting = fmt::format("always_register: {}", always_register);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    CAPTURE(setting, probes[i].writes, probes[i].bytes);
    CHECK_THAT(by_linux[i], Catch::Contains("The target posts"));
    CHECK(posted_by_workload(probes[i], setting) == by_linux[i]);
  }
}

TEST_CASE("the comparison notices another flag, opcode, length or key", "[requests]") {
  const std::string setting = GENERATE("signal_every: 4", "invalidation: local_deferred",
                                       "immediate_data: 4KiB", "immediate_lkey: dma");
  CAPTURE(setting);
  CHECK(posted_by_workload(probes.back(), setting) != posted_by_linux(true).back());
}

}  // namespace
}  // namespace hcasim::test::iser
