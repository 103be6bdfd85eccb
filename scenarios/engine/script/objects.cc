#include "scenarios/engine/script/objects.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver_shim/verbs/device.h"
#include "models/host/host.h"
#include "scenarios/engine/connect_pair.h"
#include "scenarios/engine/read_limits.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace {

// A provider rounds a queue up, and its CQ must hold a completion for every slot. The card's
// largest CQ is enough for its longest queue.
verbs::Cq& create_cq_for(verbs::Context& program, std::uint32_t depth) {
  return program.create_cq(std::min(2 * depth + 128, program.attributes().max_cqe));
}

}  // namespace

void ScriptObjects::create(const Location*& at) {
  for (const PdSpec& spec : script_.pds) {
    pds_.push_back(spec.name.empty() ? context(spec.node).pd() : context(spec.node).alloc_pd());
  }
  for (std::uint32_t index = 0; const RegionSpec& spec : script_.regions) {
    at = &spec.location;
    register_region(RegionIndex{index++},
                    context(spec.node).memory().allocate(spec.size, spec.fill));
  }
  for (std::uint32_t index = 0; const FastRegionSpec& spec : script_.fast_regions) {
    at = &spec.location;
    add(FastRegionIndex{index++}, {context(spec.node).alloc_fast_region(spec.max_pages, pd(spec))});
  }
  for (std::uint32_t index = 0; const WindowSpec& spec : script_.windows) {
    at = &spec.location;
    add(WindowIndex{index++}, {context(spec.node).alloc_window(spec.type, pd(spec)).rkey});
  }
  for (const SrqSpec& spec : script_.srqs) {
    at = &spec.location;
    create(spec);
  }
  for (const QpSpec& spec : script_.queue_pairs) {
    at = &spec.location;
    create(spec);
    const bool has_peer_yet = raw(spec.peer) < qps_.size();
    if (has_peer_yet) connect(qp(spec.peer), qps_.back());
  }
}

void ScriptObjects::register_again(RegionIndex index) {
  register_region(index, host::VirtualAddress{grant(index).address});
}

void ScriptObjects::register_region(RegionIndex index, host::VirtualAddress address) {
  const RegionSpec& spec = script_.regions.at(raw(index));
  verbs::Context& program = context(spec.node);
  const verbs::Region region =
      spec.kind == RegionKind::physical
          ? program.register_physical_region(address, spec.size, spec.access, pd(spec))
          : program.register_region(address, spec.size, spec.access, pd(spec));
  add(index, {region.key, raw(address), spec.size});
}

void ScriptObjects::create(const SrqSpec& spec) {
  verbs::Srq& made = context(spec.node).create_srq({.capacity = spec.depth, .pd = pd(spec)});
  if (spec.limit > 0) verbs::require(made.arm(spec.limit), "set an SRQ's limit");
  srqs_.push_back(&made);
}

void ScriptObjects::create(const QpSpec& spec) {
  verbs::Context& program = context(spec.node);
  verbs::Cq& send_cq = create_cq_for(program, spec.depth);
  const std::uint32_t receives = spec.srq ? script_.srqs.at(raw(*spec.srq)).depth : spec.depth;
  verbs::Cq& receive_cq = create_cq_for(program, receives);
  verbs::Qp& made = program.create_qp({.send_cq = &send_cq,
                                       .receive_cq = &receive_cq,
                                       .pd = pd(spec),
                                       .capacity = {.send_requests = spec.depth,
                                                    .receive_requests = spec.depth,
                                                    .send_sges = 1,
                                                    .inline_bytes = spec.max_inline},
                                       .role = verbs::QpRole::privileged,
                                       .srq = spec.srq ? &srq(*spec.srq) : nullptr});
  system_.key_historian().name_qp(made.lid(), made.number(), spec.name);
  qps_.push_back({spec, program, send_cq, receive_cq, made});
}

void ScriptObjects::add(const KeyOwner& owner, const Grant& grant) {
  const ObjectSpec& spec = script_.object(owner);
  system_.key_historian().name_newest_key(system_.node(spec.node).lid(), spec.name);
  grants_.insert_or_assign(owner, grant);
}

void ScriptObjects::connect(ScriptQp& active, ScriptQp& passive) {
  const auto endpoint = [this](ScriptQp& end, const ScriptQp& peer) {
    Node& node = system_.node(end.spec.node);
    const verbs::ConnectionSettings settings{.path_mtu = system_.scenario().fabric.mtu,
                                             .timeout = end.spec.timeout,
                                             .retry_count = end.spec.retry_count,
                                             .rnr_retry = end.spec.rnr_retry,
                                             .min_rnr_timer = end.spec.min_rnr_timer};
    return Endpoint{node, end.qp, within_read_limits(settings, node, system_.node(peer.spec.node))};
  };
  connect_pair(endpoint(active, passive), endpoint(passive, active));
}

verbs::Context& ScriptObjects::context(NodeIndex node) {
  verbs::Context*& context = contexts_[node];
  if (context == nullptr) context = &system_.node(node).device().open_context();
  return *context;
}

verbs::Key ScriptObjects::key(const KeyRef& reference) const {
  const verbs::Key last = grants_.at(reference.owner).key;
  return reference.tag ? hca::with_tag(last, *reference.tag) : last;
}

host::VirtualAddress ScriptObjects::address(const RegionSlice& slice) const {
  return host::VirtualAddress{grants_.at(slice.region).address + slice.offset};
}

std::string ScriptObjects::describe(verbs::Key key, NodeIndex node) const {
  for (const auto& [owner, grant] : grants_) {
    const ObjectSpec& spec = script_.object(owner);
    if (spec.node == node && hca::with_tag(grant.key, hca::tag_of(key)) == key) {
      return fmt::format("{} (key {:#010x})", spec.name, raw(key));
    }
  }
  return fmt::format("key {:#010x}", raw(key));
}

}  // namespace hcasim::scenarios
