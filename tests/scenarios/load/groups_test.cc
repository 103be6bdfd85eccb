#include <catch2/catch.hpp>

#include "tests/scenarios/load/samples.h"

namespace hcasim::test {
namespace {

const std::string group_sample =
    "nodes: {h: {device: connectx3, count: 3, bind: 77}, s: {device: connectx3}}\n"
    "workload: {kind: traffic, from: h}\n";

TEST_CASE("a group stands for numbered nodes that share its settings") {
  const scenarios::Scenario scenario =
      study_of(group_sample, {"faults=[device_fatal: {node: h1}]", "workload.to=[s, h2]"}).point(0);
  std::vector<std::string> names;
  for (const scenarios::NodeSpec& node : scenario.nodes) {
    names.push_back(node.name);
    CHECK(node.card_faults.size() == (node.name == "h1" ? 1 : 0));
    CHECK((node.config.card.bind == Cycles{77}) == (node.name != "s"));
  }
  CHECK(names == std::vector<std::string>{"h0", "h1", "h2", "s"});
  CHECK(std::get<scenarios::TrafficSettings>(scenario.workload).to ==
        std::vector{scenarios::NodeIndex{3}, scenarios::NodeIndex{2}});
}

TEST_CASE("a group's count can be swept") {
  const scenarios::Study study = study_of(group_sample + "sweep: {nodes.h.count: [2, 40]}");
  CHECK(study.point(0).nodes.size() == 3);
  CHECK(study.point(1).nodes.size() == 41);
}

TEST_CASE("bad groups and bad traffic are refused with their cause") {
  const auto [settings, cause] = GENERATE(table<std::vector<std::string>, std::string>({
      {{"nodes.h.count=0"}, "is not between 1 and 4096"},
      {{"nodes.h.count=1e9"}, "is not between 1 and 4096"},
      {{"nodes.h.count=4096"}, "4097 nodes are more than the limit of 4096"},
      {{"nodes={h: {device: arbel, count: 2}, h1: {device: arbel}}"},
       "the name 'h1' is used twice"},
      {{"faults=[link_down: {node: h}]"}, "'h' is a group; name one of its nodes, 'h0' to 'h2'"},
      {{"workload.from=h3"}, "no node is named 'h3'"},
      {{"workload.from=[]"}, "name at least one node or group"},
      {{"workload.from=[h, h1]"}, "'h1' repeats a node"},
      {{"workload.from=s", "workload.to=s"}, "to: name a node other than"},
      {{"workload.from=s", "workload.pattern=permutation"}, "from: one node has nobody to send"},
      {{"workload.rx_depth=banana"}, "rx_depth: 'banana'"},
      {{"workload.pattern=incast"}, "needs the key 'to'"},
      {{"workload.pattern=incast", "workload.to=h"}, "an incast goes to one node, not 3"},
      {{"workload.pattern=permutation", "workload.to=s"}, "as many nodes as 'from' has, 3, not 1"},
      {{"workload.transport=ud"}, "UD carries only sends"},
      {{"workload.transport=uc", "workload.operation=read"}, "UC carries only sends and writes"},
      {{"workload.transport=uc", "faults=[loss: {rate: 0.1}]"}, "only RC recovers"},
      {{"workload.transport=uc", "faults=[port_down: {node: h0}]"}, "only RC recovers"},
      {{"workload.transport=ud", "workload.operation=send", "workload.size=4k"}, "fit the MTU"},
      {{"nodes={h: {device: x722, count: 2}}", "workload.transport=uc"}, "unreliable transports"},
      {{"workload.operation=atomic", "workload.size=4"}, "always 8 bytes"},
      {{"workload.inline=true"}, "does not support 4096 B inline"},
      {{"workload.inline=true", "workload.operation=read"}, "only sends and writes go inline"},
      {{"workload.threads=3"}, "each thread needs a QP, and node 'h0' has 2"},
      {{"workload.qps=40000"}, "does not support 160000 queue pairs"},
      {{"nodes.h.count=1024"}, "1047552 pairs of QPs in all are more than the limit"},
      {{"workload.regions=600000"}, "does not support 600001 keys"},
      {{"workload.region_size=1k"}, "is not between 4KiB and 4GiB"},
      {{"workload.post_list=17"}, "is not between 1 and 16"},
      {{"workload.operation=read", "workload.size=1GiB"}, "would need 32 buffers of 1GiB"},
      {{"workload.messages=1e9"}, "is not between 1 and 333333333"},
  }));
  CAPTURE(settings);
  CHECK_THAT(refusal_of(group_sample, settings), Catch::Contains(cause));
}

}  // namespace
}  // namespace hcasim::test
