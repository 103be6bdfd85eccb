#pragma once

#include <catch2/catch.hpp>
#include <string>

#include "scenarios/engine/load/study.h"
#include "scenarios/engine/results.h"

namespace hcasim::scenarios::iser {

// Pieces of YAML. Each of the first three continues a flow mapping.
struct Text {
  std::string workload;
  std::string host;
  std::string array;
  std::string rest;
  std::string host_device = "connectx3";
  std::string array_device = "connectx3";
  std::string guest;  // if any, a further entry of `nodes`, whose nodes are initiators too
};

inline Scenario scenario_of(const Text& text) {
  const bool has_guest = !text.guest.empty();
  const std::string yaml =
      "name: test\nnodes:\n  host: {device: " + text.host_device + ", " + text.host +
      "}\n  array: {device: " + text.array_device + ", " + text.array + "}\n" +
      (has_guest ? "  guest: {" + text.guest + "}\n" : "") +
      "workload: {kind: iser, initiator: " + (has_guest ? "[host, guest]" : "host") +
      ", target: array, " + text.workload + "}\n" + text.rest;
  return parse_study(yaml, "test.yaml").point(0);
}

inline void require_passed(const PointResult& result) {
  REQUIRE(result.failures == std::vector<std::string>{});
}

}  // namespace hcasim::scenarios::iser
