#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "scenarios/engine/load/read.h"

namespace hcasim::scenarios {

// A script as it is being read, and the names that its steps may use.
struct ScriptScope {
  const QpSpec& qp(QpIndex index) const { return script.queue_pairs[raw(index)]; }
  const SrqSpec& srq(SrqIndex index) const { return script.srqs[raw(index)]; }
  NodeIndex peer_node(QpIndex index) const { return qp(qp(index).peer).node; }

  // A region, fast region or window that must be on `node`. Keys are only numbers, so one from
  // another node could by chance be valid there.
  KeyOwner owner_on(NodeIndex node, const Field& name) const;
  // The same, written as a name or as {name, tag}.
  KeyRef key_on(NodeIndex node, const Field& field) const;

  // These read `region`, `offset` and `length` from a step.
  LocalBuffer local_buffer(NodeIndex node, const Field& step,
                           std::optional<std::uint32_t> fixed_length = std::nullopt) const;
  std::optional<LocalBuffer> payload(NodeIndex node, const Field& step) const;  // may be empty
  RegionSlice slice(RegionIndex region, const Field& step) const;
  void require_inside(const RegionSlice& slice, const Field& step) const;

  // Fails at `name` unless the owner is of that kind, which messages call `noun`.
  template <typename Index>
  Index as(const KeyOwner& owner, std::string_view noun, const Field& name) const {
    if (const auto* index = std::get_if<Index>(&owner)) return *index;
    refuse_kind(owner, noun, name);
  }
  [[noreturn]] void refuse_kind(const KeyOwner& owner, std::string_view noun,
                                const Field& name) const;

  const Nodes& nodes;
  Script script;
  Directory<QpIndex> qp_names{"queue pair"};
  Directory<SrqIndex> srq_names{"SRQ"};
  Directory<KeyOwner> key_names{"region or window"};
};

// One right, or a list of them.
hca::Access read_access(const Field& field);

// Reads the sections that declare objects.
void read_objects(const Field& root, ScriptScope& scope);

// The names of the steps that post to a send queue, and what one of them posts.
Words request_names();
Post read_post(const Field& step, ScriptScope& scope);

}  // namespace hcasim::scenarios
