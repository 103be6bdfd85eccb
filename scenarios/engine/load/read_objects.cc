#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "models/host/memory.h"
#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/card_room.h"
#include "scenarios/engine/load/script_scope.h"

namespace hcasim::scenarios {
namespace {

// The objects of one section, whose keys have been checked.
std::vector<Field> declared(const Field& root, std::string_view section) {
  std::vector<Field> entries = root[section].entries();
  const Words keys = grammar::find(grammar::objects(), section).key_names();
  for (const Field& entry : entries) entry.allow(keys);
  return entries;
}

class ObjectReader {
 public:
  explicit ObjectReader(ScriptScope& scope)
      : scope_{scope}, nodes_{scope.nodes}, script_{scope.script} {}

  void read_srq(const Field& entry) {
    SrqSpec srq{read_object(entry)};
    const presets::Abilities& card = nodes_.abilities(srq.node);
    nodes_.require(card.max_srqs > 0, srq.node, "shared receive queues", entry);
    count(srqs_[srq.node], card.max_srqs, "SRQs", entry);
    if (const Field field = entry["depth"]) {
      srq.depth = field.count<std::uint32_t>(1, card.max_srq_depth);
    }
    if (const Field field = entry["limit"]) srq.limit = field.count<std::uint32_t>(0, srq.depth);
    scope_.srq_names.add(srq.name, static_cast<SrqIndex>(script_.srqs.size()));
    script_.srqs.push_back(std::move(srq));
  }

  void read_queue_pairs(const std::vector<Field>& entries) {
    for (const Field& entry : entries) read_queue_pair(entry);
    for (std::size_t index = 0; index < entries.size(); ++index) {
      script_.queue_pairs[index].peer = scope_.qp_names.find(entries[index]["peer"]);
    }
    for (std::uint32_t index = 0; index < entries.size(); ++index) {
      check_peer(QpIndex{index}, entries[index]["peer"]);
    }
  }

  void read_region(const Field& entry) {
    RegionSpec region{read_key_owner(entry, static_cast<RegionIndex>(script_.regions.size()))};
    region.size = entry["size"].size<std::uint64_t>(1, limits::region_bytes);
    if (const Field fill = entry["fill"]) region.fill = fill.count<std::uint8_t>();
    if (const Field kind = entry["kind"]) region.kind = kind.choice<RegionKind>();
    if (const Field access = entry["access"]) {
      region.access = read_access(access);
      if (needs_local_write(region.access) && !allows(region.access, hca::Access::local_write)) {
        access.fail("a region with remote_write or remote_atomic needs local_write too");
      }
    }
    map_pages(region.node, divide_up(region.size, host::page_size), entry["size"]);
    script_.regions.push_back(std::move(region));
  }

  void read_fast_region(const Field& entry) {
    const auto index = static_cast<FastRegionIndex>(script_.fast_regions.size());
    FastRegionSpec region{read_key_owner(entry, index)};
    nodes_.require_memory_extensions(region.node, "fast registration", entry);
    region.max_pages = nodes_.abilities(region.node).max_fast_reg_pages;
    if (const Field pages = entry["max_pages"]) {
      region.max_pages = pages.count<std::uint32_t>(1, region.max_pages);
    }
    map_pages(region.node, region.max_pages, entry["max_pages"]);
    script_.fast_regions.push_back(std::move(region));
  }

  void read_window(const Field& entry) {
    WindowSpec window{read_key_owner(entry, static_cast<WindowIndex>(script_.windows.size()))};
    if (const Field type = entry["type"]) {
      window.type = hca::WindowType{type.count<std::uint8_t>(1, 2)};
    }
    nodes_.require(nodes_.abilities(window.node).windows, window.node, "windows", entry);
    if (window.type == hca::WindowType::two) {
      nodes_.require_memory_extensions(window.node, "type 2 windows", entry);
    }
    script_.windows.push_back(std::move(window));
  }

 private:
  ObjectSpec read_object(const Field& entry) {
    ObjectSpec object{entry.declared_name(), entry.location(), nodes_.names.find(entry["node"])};
    const std::string pd = entry["pd"] ? entry["pd"].word() : "";
    const auto [found, is_new] =
        pds_.emplace(std::pair{object.node, pd}, static_cast<PdIndex>(script_.pds.size()));
    if (is_new) script_.pds.push_back({pd, object.node});
    object.pd = found->second;
    return object;
  }

  ObjectSpec read_key_owner(const Field& entry, const KeyOwner& owner) {
    ObjectSpec object = read_object(entry);
    if (object.name == "none") entry.fail_at_key("the name 'none' is kept for 'invalidated: none'");
    if (!scope_.key_names.add(object.name, owner)) {
      entry.fail_at_key(quote(object.name) + " is already the name of a region or window");
    }
    count(keys_[object.node], nodes_.abilities(object.node).max_keys, "keys", entry);
    return object;
  }

  void read_queue_pair(const Field& entry) {
    QpSpec qp{read_object(entry)};
    const presets::Abilities& card = nodes_.abilities(qp.node);
    count(queue_pairs_[qp.node], card.max_queue_pairs, "queue pairs", entry);
    if (const Field field = entry["timeout"]) qp.timeout = field.count<std::uint8_t>(0, 31);
    if (const Field field = entry["retry_count"]) qp.retry_count = field.count<std::uint8_t>(0, 7);
    if (const Field field = entry["rnr_retry"]) qp.rnr_retry = field.count<std::uint8_t>(0, 7);
    if (const Field field = entry["min_rnr_timer"]) {
      qp.min_rnr_timer = field.count<std::uint8_t>(0, 31);
    }
    qp.depth = std::min(qp.depth, card.max_queue_depth);
    if (const Field field = entry["depth"]) {
      qp.depth = field.count<std::uint32_t>(1, card.max_queue_depth);
    }
    if (const Field field = entry["srq"]) qp.srq = srq_on(qp.node, field);
    scope_.qp_names.add(qp.name, static_cast<QpIndex>(script_.queue_pairs.size()));
    script_.queue_pairs.push_back(std::move(qp));
  }

  SrqIndex srq_on(NodeIndex node, const Field& name) const {
    const SrqIndex index = scope_.srq_names.find(name);
    const SrqSpec& srq = scope_.srq(index);
    if (srq.node == node) return index;
    name.fail(fmt::format("{} is on node {}, but this queue pair is on {}", quote(srq.name),
                          quote(nodes_[srq.node].name), quote(nodes_[node].name)));
  }

  void check_peer(QpIndex index, const Field& field) const {
    const QpSpec& qp = scope_.qp(index);
    const QpSpec& peer = scope_.qp(qp.peer);
    nodes_.require(qp.peer != index || !nodes_.abilities(qp.node).is_iwarp(), qp.node,
                   "a QP that is its own peer: an iWARP connection joins two", field);
    if (peer.peer != index) {
      field.fail(fmt::format("the peer of {} is {}, not {}", quote(peer.name),
                             quote(scope_.qp(peer.peer).name), quote(qp.name)));
    }
  }

  void map_pages(NodeIndex node, std::uint64_t pages, const Field& asker) {
    TranslationBudget& table = translations_.try_emplace(node, *nodes_[node].preset).first->second;
    if (table.take(pages)) return;
    nodes_.require(false, node,
                   fmt::format("regions that take {} page translations; its table has {} for "
                               "all uses: make the regions fewer or smaller",
                               table.taken(), table.size()),
                   asker);
  }

  static void count(std::uint32_t& used, std::uint32_t limit, std::string_view things,
                    const Field& entry) {
    if (++used <= limit) return;
    entry.fail_at_key(
        fmt::format("more {} on one node than its card's limit of {}", things, limit));
  }

  ScriptScope& scope_;
  const Nodes& nodes_;
  Script& script_;
  std::map<std::pair<NodeIndex, std::string>, PdIndex> pds_;
  std::map<NodeIndex, std::uint32_t> queue_pairs_;
  std::map<NodeIndex, std::uint32_t> srqs_;
  std::map<NodeIndex, std::uint32_t> keys_;
  std::map<NodeIndex, TranslationBudget> translations_;
};

}  // namespace

void read_objects(const Field& root, ScriptScope& scope) {
  ObjectReader reader{scope};
  for (const Field& entry : declared(root, "srqs")) reader.read_srq(entry);
  reader.read_queue_pairs(declared(root, "queue_pairs"));
  for (const Field& entry : declared(root, "regions")) reader.read_region(entry);
  for (const Field& entry : declared(root, "fast_regions")) reader.read_fast_region(entry);
  for (const Field& entry : declared(root, "windows")) reader.read_window(entry);
}

}  // namespace hcasim::scenarios
