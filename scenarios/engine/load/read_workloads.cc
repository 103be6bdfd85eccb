#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/iser/target_limits.h"
#include "scenarios/engine/load/card_room.h"
#include "scenarios/engine/load/read.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

NodeIndex read_other_node(const Field& field, NodeIndex first, const Nodes& nodes) {
  const NodeIndex node = nodes.names.find(field);
  if (node == first) field.fail("the two ends must be different nodes");
  return node;
}

std::uint32_t read_sectors(const Field& field, std::uint32_t min, std::uint32_t max) {
  const auto bytes = field.size<std::uint32_t>(min, max);
  if (bytes % limits::sector_bytes != 0) {
    field.fail(
        fmt::format("{} is not a multiple of {} bytes", quote(field.text()), limits::sector_bytes));
  }
  return bytes;
}

// A window must be of type 2, to be invalidated, and so it too needs the extensions.
Registration read_registration(const Field& field, NodeIndex initiator, const Nodes& nodes) {
  const presets::Abilities& card = nodes.abilities(initiator);
  const bool only_fmr = card.fmr && !nodes[initiator].config.card.memory_extensions;
  const Registration first = only_fmr ? Registration::fmr : Registration::fast_reg;
  const Registration registration = field ? field.choice<Registration>() : first;
  switch (registration) {
    case Registration::fast_reg:
      nodes.require_memory_extensions(initiator, "fast registration", field);
      break;
    case Registration::window:
      nodes.require(card.windows, initiator, "windows", field);
      nodes.require_memory_extensions(initiator, "type 2 windows", field);
      break;
    case Registration::fmr: nodes.require(card.fmr, initiator, "FMR", field); break;
  }
  return registration;
}

void read_ends(const Field& section, const Nodes& nodes, IserSettings& iser) {
  for (const NodeIndex node : nodes.members(section["initiator"])) {
    iser.target = read_other_node(section["target"], node, nodes);
    iser.initiators.push_back({node, read_registration(section["registration"], node, nodes)});
  }
}

// Unsignalled commands, and their key operations, must leave room in the send queue.
std::uint32_t longest_unsignalled_run(const IserSettings& iser, const Nodes& nodes) {
  std::uint32_t most = limits::commands;
  for (const IserInitiator& initiator : iser.initiators) {
    most = std::min(most, nodes.abilities(initiator.node).max_queue_depth / 8);
  }
  return most;
}

// Only an iWARP target registers the sink of a read.
void read_sinks(const Field& section, const Nodes& nodes, IserSettings& iser) {
  const presets::Abilities& card = nodes.abilities(iser.target);
  if (const Field field = section["sink_invalidation"]) {
    iser.sink_invalidation = field.choice<SinkInvalidation>();
    nodes.require(card.is_iwarp(), iser.target,
                  "sink_invalidation: only iWARP registers a read's sink", field);
  }
  if (card.is_iwarp() && iser.operation != IoOperation::read) {
    nodes.require_memory_extensions(
        iser.target, "fast registration, which it needs to fetch write data", section["target"]);
  }
}

// Each initiator runs this many.
std::uint64_t read_ios(const Field& field, std::uint64_t min, const IserSettings& iser) {
  const auto each = field.count<std::uint64_t>(min, limits::operations);
  const std::uint64_t total = each * iser.initiators.size();
  if (total <= limits::operations) return each;
  field.fail(fmt::format("{} initiators would run {} I/Os, more than the limit of {}",
                         iser.initiators.size(), total, limits::operations));
}

void check_target_cq(const Field& initiators, const Nodes& nodes, const IserSettings& settings) {
  const verbs::DeviceAttributes target = queue_limits(*nodes[settings.target].preset);
  const std::uint32_t most = target.max_cqe / iser::completions_per_initiator(target, settings);
  nodes.require(settings.initiators.size() <= most, settings.target,
                fmt::format("{} initiators; its largest CQ serves {}: name fewer, or lower "
                            "'queue_depth' or 'io_size'",
                            settings.initiators.size(), most),
                initiators);
}

void read_load(const Field& section, IserSettings& iser) {
  if (const Field field = section["operation"]) iser.operation = field.choice<IoOperation>();
  if (const Field field = section["read_fraction"]) iser.read_fraction = field.fraction();
  if (const Field field = section["io_size"]) {
    iser.io_size = read_sectors(field, limits::sector_bytes, limits::io_bytes);
  }
  if (const Field field = section["queue_depth"]) {
    iser.queue_depth = field.count<std::uint32_t>(1, limits::commands);
  }
  if (const Field field = section["ios"]) iser.ios = read_ios(field, 1, iser);
  if (const Field field = section["warmup"]) iser.warmup = read_ios(field, 0, iser);
  if (const Field field = section["target_service_time"]) {
    iser.target_service_time = field.time();
    const auto rounds =
        static_cast<std::int64_t>(divide_up(iser.ios + iser.warmup, iser.queue_depth));
    if (iser.target_service_time > limits::waiting / rounds) {
      field.fail("the I/Os would wait for longer than the limit of " +
                 sim::format_time(limits::waiting));
    }
  }
}

IserSettings read_iser(const Field& section, const Nodes& nodes) {
  IserSettings iser;
  read_ends(section, nodes, iser);
  read_load(section, iser);
  if (const Field field = section["invalidation"]) iser.invalidation = field.choice<Invalidation>();
  if (const Field field = section["completion"]) iser.completion = field.choice<CompletionMode>();
  if (const Field field = section["immediate_data"]) {
    iser.immediate_data = read_sectors(field, 0, limits::first_burst_bytes);
  }
  if (const Field field = section["immediate_lkey"]) {
    iser.immediate_lkey = field.choice<ImmediateLkey>();
  }
  iser.always_register = section["always_register"].flag_or(iser.always_register);
  if (const Field field = section["signal_every"]) {
    iser.signal_every = field.count<std::uint32_t>(1, longest_unsignalled_run(iser, nodes));
  }
  if (const Field field = section["fmr_batch"]) {
    iser.fmr_batch = field.count<std::uint32_t>(1, limits::commands);
  }
  read_sinks(section, nodes, iser);
  check_target_cq(section["initiator"], nodes, iser);
  return iser;
}

// Those of linux-rdma/perftest, for an RC connection.
PerftestSettings perftest_defaults(PerftestKind test) {
  PerftestSettings settings{.test = test};
  if (measures_bandwidth(test)) {
    settings.size = 64 * KiB;
    settings.tx_depth = 128;
  }
  if (test == PerftestKind::write_bw) settings.iterations = 5000;
  if (uses_atomics(test)) settings.size = 8;
  if (test == PerftestKind::write_lat) settings.inline_size = 220;
  if (test == PerftestKind::send_lat) settings.inline_size = 236;
  return settings;
}

// Like perftest, this signals every request of a large message, and otherwise one in a hundred or
// the last of each list.
void read_batching(const Field& section, PerftestSettings& settings) {
  const Field post_list = section["post_list"];
  const Field moderation = section["cq_moderation"];
  if (post_list) settings.post_list = post_list.count<std::uint32_t>(1, settings.tx_depth);
  if (moderation) {
    settings.cq_moderation = moderation.count<std::uint32_t>(1, settings.tx_depth);
  } else if (settings.post_list > 1) {
    settings.cq_moderation = settings.post_list;
  } else if (measures_bandwidth(settings.test) && settings.size <= 8 * KiB) {
    settings.cq_moderation = std::min(100U, settings.tx_depth);
  }
  if (settings.post_list > 1 && settings.post_list % settings.cq_moderation != 0) {
    moderation.fail(fmt::format("{} does not divide post_list, which is {}", settings.cq_moderation,
                                settings.post_list));
  }
}

PerftestSettings read_perftest(const Field& section, const Nodes& nodes) {
  PerftestSettings settings = perftest_defaults(section["test"].choice<PerftestKind>());
  settings.client = nodes.names.find(section["client"]);
  settings.server = read_other_node(section["server"], settings.client, nodes);
  const auto both = [&](auto presets::Abilities::*limit) {
    return std::min(nodes.abilities(settings.client).*limit,
                    nodes.abilities(settings.server).*limit);
  };
  const std::uint32_t max_depth = both(&presets::Abilities::max_queue_depth);
  const std::uint32_t max_inline = both(&presets::Abilities::max_inline_bytes);
  settings.inline_size = std::min(settings.inline_size, max_inline);
  for (const NodeIndex node : {settings.client, settings.server}) {
    const bool able = !uses_atomics(settings.test) || nodes.abilities(node).atomics;
    nodes.require(able, node, "atomics", section["test"]);
  }

  if (const Field field = section["size"]) {
    settings.size = static_cast<std::uint32_t>(
        field.size<std::uint64_t>(1, both(&presets::Abilities::max_message_bytes)));
    if (uses_atomics(settings.test) && settings.size != 8) {
      field.fail("an atomic operation is always 8 bytes");
    }
  }
  if (const Field field = section["iterations"]) {
    settings.iterations = field.count<std::uint64_t>(1, limits::operations);
  }
  if (const Field field = section["tx_depth"])
    settings.tx_depth = field.count<std::uint32_t>(1, max_depth);
  if (const Field field = section["rx_depth"])
    settings.rx_depth = field.count<std::uint32_t>(1, max_depth);
  if (const Field field = section["inline_size"]) {
    settings.inline_size = field.size<std::uint32_t>(0, max_inline);
  }
  settings.blueflame = section["blueflame"].flag_or(true);
  read_batching(section, settings);
  return settings;
}

}  // namespace

Workload read_workload(const Field& section, const Nodes& nodes, const Scenario& surroundings) {
  const Field kind = section["kind"];
  if (!kind) {  // It may be there, misspelt.
    Words keys;
    for (const grammar::Form& form : grammar::workloads()) {
      std::ranges::copy(form.key_names(), std::back_inserter(keys));
    }
    section.allow(keys);
  }
  const grammar::Form& form =
      grammar::workloads()[kind.choose(grammar::names_of(grammar::workloads()))];
  section.allow(form.key_names());
  if (form.name == "iser") return read_iser(section, nodes);
  if (form.name == "perftest") return read_perftest(section, nodes);
  return read_traffic(section, nodes, surroundings);
}

}  // namespace hcasim::scenarios
