#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/study.h"

namespace hcasim::test {

// Line 1.
inline const std::string two_nodes = "nodes: {a: {device: connectx3}, b: {device: connectx3}}\n";

// Lines 1 and 2.
inline const std::string iser_sample =
    two_nodes + "workload: {kind: iser, initiator: a, target: b}\n";

// Lines 1 to 6, to be followed by steps.
inline const std::string script_sample =
    two_nodes +
    "queue_pairs: {p: {node: a, peer: q}, q: {node: b, peer: p}}\n"
    "regions: {near: {node: a, size: 4KiB}, far: {node: b, size: 4KiB}}\n"
    "fast_regions: {fast: {node: a}}\n"
    "windows: {win: {node: a}}\n"
    "script:\n";

inline scenarios::Study study_of(const std::string& text,
                                 const std::vector<std::string>& assignments = {}) {
  std::vector<scenarios::Override> overrides;
  for (const std::string& assignment : assignments) {
    overrides.push_back(scenarios::parse_override(assignment, "--set"));
  }
  return scenarios::parse_study(text, "s.yaml", overrides);
}

// The whole message, or "accepted".
inline std::string refusal_of(const std::string& text,
                              const std::vector<std::string>& assignments = {}) {
  try {
    study_of(text, assignments);
    return "accepted";
  } catch (const scenarios::LoadError& error) {
    return error.what();
  }
}

}  // namespace hcasim::test
