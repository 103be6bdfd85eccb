#include "scenarios/engine/load/script_scope.h"

#include <fmt/format.h>

#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

// The most that a scatter or gather entry can say.
constexpr std::uint32_t max_buffer_bytes = (1U << 31) - 1;

std::string_view noun_for(const KeyOwner& owner) {
  if (std::holds_alternative<RegionIndex>(owner)) return "a region";
  return std::holds_alternative<WindowIndex>(owner) ? "a window" : "a fast region";
}

}  // namespace

void ScriptScope::refuse_kind(const KeyOwner& owner, std::string_view noun,
                              const Field& name) const {
  name.fail(
      fmt::format("{} is {}, not {}", quote(script.object(owner).name), noun_for(owner), noun));
}

KeyOwner ScriptScope::owner_on(NodeIndex node, const Field& name) const {
  const KeyOwner owner = key_names.find(name);
  const ObjectSpec& object = script.object(owner);
  if (object.node != node) {
    name.fail(fmt::format("{} is on node {}, but this step needs one on {}", quote(object.name),
                          quote(nodes[object.node].name), quote(nodes[node].name)));
  }
  return owner;
}

KeyRef ScriptScope::key_on(NodeIndex node, const Field& field) const {
  if (!field.is(Value::Kind::map)) return {owner_on(node, field)};
  field.allow(grammar::key_reference().key_names());
  KeyRef key{owner_on(node, field["name"])};
  if (const Field tag = field["tag"]) key.tag = tag.count<std::uint8_t>();
  return key;
}

LocalBuffer ScriptScope::local_buffer(NodeIndex node, const Field& step,
                                      std::optional<std::uint32_t> fixed_length) const {
  LocalBuffer buffer{.key = key_on(node, step["region"]), .length = fixed_length};
  if (std::holds_alternative<WindowIndex>(buffer.key.owner)) {
    refuse_kind(buffer.key.owner, "a region or a fast region", step["region"]);
  }
  if (const Field offset = step["offset"]) buffer.offset = offset.size<std::uint64_t>();
  if (const Field length = step["length"]) {
    buffer.length = length.size<std::uint32_t>(0, max_buffer_bytes);
  }
  const auto* region = std::get_if<RegionIndex>(&buffer.key.owner);
  if (region != nullptr && !buffer.length) {
    const std::uint64_t rest = slice(*region, step).length;
    if (rest > max_buffer_bytes) step.fail("give a 'length': one buffer is less than 2GiB");
    buffer.length = static_cast<std::uint32_t>(rest);
  }
  return buffer;
}

std::optional<LocalBuffer> ScriptScope::payload(NodeIndex node, const Field& step) const {
  const bool has_length = step["length"] && step["length"].size<std::uint64_t>() > 0;
  if (!step["region"] && !step["offset"] && !has_length) return std::nullopt;
  return local_buffer(node, step);
}

RegionSlice ScriptScope::slice(RegionIndex region, const Field& step) const {
  const RegionSpec& spec = script.regions[raw(region)];
  RegionSlice slice{region};
  const Field offset = step["offset"];
  if (offset) slice.offset = offset.size<std::uint64_t>();
  if (const Field length = step["length"]) {
    slice.length = length.size<std::uint64_t>();
  } else if (slice.offset <= spec.size) {
    slice.length = spec.size - slice.offset;
  } else {
    offset.fail(fmt::format("{} is past the end of {}, which is {}, so 'length' has no default",
                            quote(offset.text()), quote(spec.name), sim::format_size(spec.size)));
  }
  return slice;
}

void ScriptScope::require_inside(const RegionSlice& slice, const Field& step) const {
  const RegionSpec& spec = script.regions[raw(slice.region)];
  if (slice.offset <= spec.size && slice.length <= spec.size - slice.offset) return;
  step.fail(fmt::format("{} at offset {} reaches past the end of {}, which is {}",
                        sim::format_size(slice.length), slice.offset, quote(spec.name),
                        sim::format_size(spec.size)));
}

hca::Access read_access(const Field& field) {
  hca::Access access = hca::Access::none;
  for (const Field& right : field.one_or_more()) {
    access = access | right.choice<hca::Access>("ibv_access_");
  }
  return access;
}

}  // namespace hcasim::scenarios
