#include <catch2/catch.hpp>

#include "driver_shim/verbs/device.h"
#include "scenarios/engine/load/card_room.h"
#include "scenarios/engine/load/system_file.h"
#include "scenarios/engine/system.h"
#include "tests/scenarios/load/samples.h"

// Workloads that a card has no room for are refused as they load.
namespace hcasim::test {
namespace {

std::string traffic_on(const std::string& device, const std::string& settings) {
  return "nodes: {a: {device: " + device + "}, b: {device: " + device +
         "}}\nworkload: {kind: traffic, from: a, to: b, " + settings + "}\n";
}

std::string initiators_on_arbel(int count, const std::string& settings) {
  return "nodes: {h: {device: arbel, count: " + std::to_string(count) +
         "}, t: {device: arbel}}\nworkload: {kind: iser, initiator: h, target: t, " + settings +
         "}\n";
}

TEST_CASE("the loader knows the limits that each driver reports") {
  const presets::Preset* card = GENERATE(from_range(presets::all_presets()));
  CAPTURE(card->name);
  const scenarios::Scenario scenario = scenarios::two_cards(*card);
  scenarios::System system{scenario, {}};
  verbs::DeviceAttributes reported;
  system.spawn("a query", [&] {
    reported = system.node(scenarios::NodeIndex{0}).device().open_context().attributes();
  });
  REQUIRE(system.run());
  const verbs::DeviceAttributes known = scenarios::queue_limits(*card);
  CHECK(known.transport == reported.transport);
  CHECK(known.max_qp_wr == reported.max_qp_wr);
  CHECK(known.max_sge == reported.max_sge);
  CHECK(known.max_sge_rd == reported.max_sge_rd);
  CHECK(known.max_cqe == reported.max_cqe);
}

TEST_CASE("traffic is held to its cards' CQs, keys and translations, and to a total of pages") {
  const auto [device, settings, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"connectx3", "operation: send, depth: 16351, size: 8, qps: 256", "accepted"},
      {"connectx3", "operation: send, depth: 16351, size: 8, qps: 300",
       "node 'b' does not support 4905300 entries in a thread's CQ; its limit is 4194303: "
       "lower 'rx_depth' or 'qps'"},
      {"connectx3", "operation: send, depth: 16351, size: 8, qps: 300, threads: 2", "accepted"},
      {"tavor", "operation: send, size: 8, qps: 4096", "its limit is 131071"},
      {"tavor", "regions: 131054", "accepted"},
      {"tavor", "regions: 131055", "node 'b' does not support 131055 keys"},
      {"tavor", "regions: 7, region_size: 4GiB", "accepted"},
      {"tavor", "regions: 8, region_size: 2049MiB", "limit is 8257536: lower 'regions' or"},
      {"x722", "regions: 16, region_size: 4GiB", "node 'b' does not support"},
      {"arbel", "operation: read, size: 1GiB, depth: 4, qps: 8, threads: 8",
       "limit is 8257536: lower 'size', 'threads' or 'window'"},
      {"arbel", "depth: 4096, qps: 60000", "limit is 8257536: lower 'qps' or 'depth'"},
      {"connectx3", "regions: 15, region_size: 4GiB", "accepted"},
      {"connectx3", "regions: 200, region_size: 4GiB",
       "pages in all are more than the limit of 16777216: lower 'regions' or 'region_size'"},
  }));
  CAPTURE(device, settings);
  CHECK_THAT(refusal_of(traffic_on(device, settings)), Catch::Contains(cause));
}

// A line for each of that many objects, all alike.
std::string objects_alike(const std::string& name, int count, const std::string& settings) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += "  " + name + std::to_string(i) + ": {node: a, " + settings + "}\n";
  }
  return text;
}

// The regions start on line 4.
std::string script_with(const std::string& device, int regions, const std::string& settings) {
  return "nodes: {a: {device: " + device + "}}\nscript: [wait: 0]\nregions:\n" +
         objects_alike("r", regions, settings);
}

TEST_CASE("a script's regions are held to its card's translations") {
  const auto [device, settings, most] = GENERATE(table<std::string, std::string, int>({
      {"tavor", "size: 4GiB", 7},
      {"arbel", "size: 2049MiB, kind: physical", 7},  // a power of two each
      {"connectx3", "size: 4GiB", 255},
      {"x722", "size: 4GiB", 15},
      {"x722", "size: 2049MiB", 31},  // lists of two levels waste little
      {"x722", "size: 1GiB", 64},
  }));
  CAPTURE(device, settings);
  CHECK(refusal_of(script_with(device, most, settings)) == "accepted");
  CHECK_THAT(refusal_of(script_with(device, most + 1, settings)),
             Catch::StartsWith("s.yaml:" + std::to_string(4 + most) + ":") &&
                 Catch::Contains("of node 'a' does not support regions that take"));
}

TEST_CASE("fast regions share the table with a script's other regions") {
  const std::string nearly_full = script_with("x722", 63, "size: 1GiB") + "fast_regions:\n";
  CHECK(refusal_of(nearly_full + objects_alike("f", 512, "max_pages: 512")) == "accepted");
  CHECK_THAT(refusal_of(nearly_full + objects_alike("f", 513, "max_pages: 512")),
             Catch::Contains("max_pages: the x722 of node 'a' does not support regions that take"));
}

TEST_CASE("the loader counts translations as the X722's driver does") {
  // After a small one, the last of 131,073 pages fits only as a list of two levels.
  const auto [pages, most] = GENERATE(table<std::uint32_t, int>({{262'144, 63}, {131'073, 64}}));
  scenarios::TranslationBudget budget{presets::x722()};
  REQUIRE(budget.take(16));
  int counted = 0;
  while (budget.take(pages)) ++counted;
  CHECK(counted == most);

  const scenarios::Scenario scenario = scenarios::two_cards(presets::x722());
  scenarios::System system{scenario, {}};
  int made = 0;
  system.spawn("a program", [&made, &system, each = pages] {
    verbs::Context& program = system.node(scenarios::NodeIndex{0}).device().open_context();
    program.alloc_fast_region(16);
    try {
      for (; made < 100; ++made) program.alloc_fast_region(each);
    } catch (const verbs::Error&) {  // The table is full.
    }
  });
  REQUIRE(system.run());
  CHECK(made == most);
}

TEST_CASE("a node that also requests needs a key for each thread") {
  const std::string both_ways = traffic_on("tavor", "regions: 131054");
  CHECK_THAT(refusal_of(both_ways, {"workload.from=[a, b]", "workload.to=[a, b]"}),
             Catch::Contains("131055 keys, with its threads' own; its limit is 131054"));
}

TEST_CASE("initiators are held to the target's CQ, and to a total of I/Os") {
  CHECK(refusal_of(initiators_on_arbel(49, "queue_depth: 512")) == "accepted");
  CHECK_THAT(refusal_of(initiators_on_arbel(50, "queue_depth: 512")),
             Catch::Contains("node 't' does not support 50 initiators") &&
                 Catch::Contains("its largest CQ serves 49"));
  CHECK_THAT(refusal_of(initiators_on_arbel(16, "queue_depth: 512, io_size: 2044KiB")),
             Catch::Contains("its largest CQ serves 6"));
  CHECK(refusal_of(initiators_on_arbel(4, "ios: 250000000")) == "accepted");
  for (const std::string key : {"ios", "warmup"}) {
    CHECK_THAT(refusal_of(initiators_on_arbel(4, key + ": 250000001")),
               Catch::Contains("4 initiators would run 1000000004 I/Os, more than the limit"));
  }
}

}  // namespace
}  // namespace hcasim::test
