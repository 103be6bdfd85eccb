#include "models/presets/parameters.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "sim/bytes.h"
#include "sim/units.h"

namespace hcasim::presets {
namespace {

using sim::BadValue;

struct Bounds {
  std::uint32_t min;
  std::uint32_t max;
};

// Empty if the text is no such number, so that one message can say all that is wanted.
template <typename Parse>
std::optional<std::uint32_t> within(Bounds bounds, Parse parse, std::string_view text) {
  try {
    const std::uint64_t value = parse(text);
    if (value < bounds.min || value > bounds.max) return std::nullopt;
    return static_cast<std::uint32_t>(value);
  } catch (const BadValue&) {
    return std::nullopt;
  }
}

std::uint32_t parse_units(std::string_view text, std::string_view unit, Bounds bounds) {
  if (const auto value = within(bounds, sim::parse_count, text)) return *value;
  throw BadValue{fmt::format("'{}' is not a whole number from {} to {}; the unit is {}", text,
                             bounds.min, bounds.max, unit)};
}

std::string describe(Bounds bounds) { return fmt::format("{} to {}", bounds.min, bounds.max); }

void set_slot(host::PcieConfig& pcie, std::string_view text) {
  const std::string wanted = sim::lower_case(text);
  for (const std::uint32_t megahertz : {66, 100, 133}) {
    if (wanted != fmt::format("pcix{}", megahertz)) continue;
    pcie.pcix_mhz = megahertz;
    return;
  }
  for (std::uint32_t generation = 1; generation <= 4; ++generation) {
    for (std::uint32_t lanes = 1; lanes <= 16; lanes *= 2) {
      if (wanted != fmt::format("gen{}x{}", generation, lanes)) continue;
      pcie.generation = generation;
      pcie.lanes = lanes;
      pcie.pcix_mhz = 0;
      return;
    }
  }
  throw BadValue{fmt::format(
      "'{}' is not a PCIe slot: give gen1 to gen4 and x1, x2, x4, x8 or x16, as in gen3x8; "
      "or pcix66, pcix100 or pcix133",
      text)};
}

// Builds the list, with one method for each kind of value.
struct Table {
  void count(std::string name, std::uint32_t& field, std::string_view unit, Bounds bounds,
             std::string meaning) {
    rows.push_back(
        {std::move(name), unit, describe(bounds), std::move(meaning),
         [&field, unit, bounds](auto text) { field = parse_units(text, unit, bounds); }});
  }

  void cycles(std::string name, Cycles& field, std::uint32_t min, std::string meaning) {
    const Bounds bounds{min, 1'000'000};
    rows.push_back(
        {std::move(name), "cycles", describe(bounds), std::move(meaning),
         [&field, bounds](auto text) { field = Cycles{parse_units(text, "cycles", bounds)}; }});
  }

  void power_of_two(std::string name, std::uint32_t& field, Bounds bounds, std::string meaning) {
    const std::string allowed = fmt::format(
        "a power of two from {} to {}", sim::format_size(bounds.min), sim::format_size(bounds.max));
    rows.push_back({std::move(name), "bytes", allowed, std::move(meaning),
                    [&field, bounds, allowed](auto text) {
                      field = within(bounds, sim::parse_size, text).value_or(0);
                      if (std::has_single_bit(field)) return;
                      throw BadValue{fmt::format("'{}' is not {}", text, allowed)};
                    }});
  }

  void time(std::string name, Time& field, std::string meaning) {
    rows.push_back({std::move(name), "time", "0 to 1ms", std::move(meaning), [&field](auto text) {
                      field = sim::parse_time(text);
                      if (field <= std::chrono::milliseconds{1}) return;
                      throw BadValue{fmt::format("'{}' is longer than the limit of 1ms", text)};
                    }});
  }

  void time(std::string name, Time& field, std::string meaning, Time min, Time max) {
    const std::string allowed =
        fmt::format("{} to {}", sim::format_time(min), sim::format_time(max));
    rows.push_back({std::move(name), "time", allowed, std::move(meaning),
                    [&field, min, max, allowed](auto text) {
                      field = sim::parse_time(text);
                      if (field >= min && field <= max) return;
                      throw BadValue{fmt::format("'{}' is not from {}", text, allowed)};
                    }});
  }

  template <typename Enum>
  void choice(std::string name, Enum& field, std::string meaning) {
    std::vector<std::string_view> valid;
    for (const auto& row : names(field)) valid.push_back(row.text);
    const std::string allowed = fmt::format("{}", fmt::join(valid, ", "));
    rows.push_back({std::move(name), "", allowed, std::move(meaning), [&field, allowed](auto text) {
                      const auto value = sim::named<Enum>(sim::lower_case(text));
                      if (!value)
                        throw BadValue{fmt::format("'{}' is not one of: {}", text, allowed)};
                      field = *value;
                    }});
  }

  void stage(const std::string& name, hca::StageTiming& timing, std::string_view job) {
    cycles(name + "_latency", timing.latency, 1, fmt::format("Time to {}", job));
    cycles(name + "_interval", timing.interval, 1, fmt::format("Issue interval of {}", name));
  }

  void fifo(const std::string& name, std::uint32_t& depth, std::string meaning) {
    count(name + "_fifo", depth, "entries", {1, 1024}, std::move(meaning));
  }

  // The rows from `first` on are of a part that not every card has.
  void make_optional(std::size_t first) {
    for (Parameter& row : std::span{rows}.subspan(first)) row.optional = true;
  }

  std::vector<Parameter> rows;
};

void add_tcp(Table& table, hca::iwarp::Config& tcp) {
  const std::size_t first = table.rows.size();
  table.power_of_two("tcp_window", tcp.window_bytes, {16 * KiB, MiB},
                     "The receive window of an iWARP connection");
  table.time("tcp_timeout", tcp.retransmit_timeout,
             "Before TCP first sends again; it doubles each time", std::chrono::microseconds{10},
             std::chrono::seconds{1});
  table.count("tcp_retries", tcp.retransmit_limit, "timeouts", {1, 15},
              "In a row, before TCP gives up");
  table.make_optional(first);
}

void add_pipeline(Table& table, hca::Config& card) {
  table.count("clock", card.clock_mhz, "MHz", {1, 10'000}, "The card's core clock");
  table.stage("doorbell", card.doorbell, "decode a doorbell or a BlueFlame WQE");
  table.fifo("doorbell", card.doorbell.fifo_depth, "Doorbells waiting to be decoded");
  table.stage("wqe_fetch", card.wqe_fetch, "decode fetched WQEs");
  table.fifo("wqe_fetch", card.wqe_fetch.fifo_depth, "WQE fetches under way");
  table.count("wqe_fetch_slots", card.wqe_fetch_slots, "WQEs", {1, 16},
              "Send queue slots read by one fetch");
  table.power_of_two("wqe_fetch_bytes", card.wqe_fetch_bytes, {64, 256},
                     "Bytes read from each slot; a longer WQE is read again");
  table.count("wqe_prefetch", card.wqe_prefetch, "WQEs", {1, 1024},
              "WQEs of a QP held ahead of execution");
  table.count("receive_prefetch", card.receive_prefetch, "WQEs", {1, 64},
              "Receive WQEs of a queue read ahead of need");
  table.stage("requester", card.requester, "build a request packet");
  table.fifo("requester", card.requester.fifo_depth, "Request packets awaiting data or the link");
  table.stage("transmit", card.transmit, "move a packet onto the link");
  table.stage("receive", card.receive, "parse and check an arrived packet");
  table.cycles("receive_scatter", card.receive_scatter, 0,
               "Added to its interval by payload that follows a WQE's scatter list");
  table.rows.back().optional = true;
  table.stage("reply", card.reply, "build an acknowledgement or read response");
  table.fifo("reply", card.reply.fifo_depth, "Replies awaiting data or the link");
  table.stage("retire", card.retire, "retire a finished WQE");
  table.stage("completion", card.completion, "build a CQE");
  table.fifo("completion", card.completion.fifo_depth, "CQEs waiting to be written");
  table.cycles("command", card.command, 1, "Firmware time for one command");
  const std::size_t first = table.rows.size();
  table.cycles("command_add_key", card.command_add_key, 0,
               "Added for the command that makes a region or window");
  table.cycles("command_remove_key", card.command_remove_key, 0,
               "Added for the command that removes one");
  table.make_optional(first);
}

void add_data_path(Table& table, hca::Config& card) {
  const std::size_t first = table.rows.size();
  table.cycles("packet_copy", card.packet_copy, 0,
               "For each KiB of payload, into or out of a port's buffer");
  table.cycles("inline_copy", card.inline_copy, 0, "For each KiB of inline data, out of its WQE");
  table.cycles("transmit_gap", card.transmit_gap, 0, "The port is idle after each packet");
  table.cycles("send_gap", card.send_gap, 0, "Added after a reliable send, if its QP is next");
  table.cycles("read_gap", card.read_gap, 0, "Added after a read's response, if its QP is next");
  table.cycles("atomic_hold", card.atomic_hold, 0, "Added to receive's interval for an atomic");
  table.make_optional(first);
}

void add_keys(Table& table, hca::Config& card) {
  table.rows.push_back({"memory_extensions", "", "true, false",
                        "Offer type 2 windows, fast registration and invalidation",
                        [&card](auto text) { card.memory_extensions = sim::parse_flag(text); }});
  const std::size_t first = table.rows.size();
  table.choice("strong_ordering", card.strong_ordering,
               "What a key operation waits for in the requests before it");
  table.choice("refused_invalidate", card.refused_invalidate,
               "Answer to a refused send-with-invalidate");
  table.fifo("key", card.key_fifo_depth, "Local key operations under way");
  table.cycles("bind", card.bind, 1, "Key engine time for a window bind");
  table.cycles("fast_register", card.fast_register, 1, "Key engine time for a fast registration");
  table.cycles("fast_register_page", card.fast_register_page, 0, "Added for each page registered");
  table.cycles("invalidate", card.invalidate, 1,
               "Key engine time for an invalidation, local or remote");
  table.make_optional(first);
}

void add_caches(Table& table, hca::Config& card) {
  table.count("qp_cache", card.qp_cache_entries, "entries", {8, 1 << 17}, "QP contexts on chip");
  table.count("mpt_cache", card.mpt_cache_entries, "entries", {8, 1 << 20}, "Keys on chip");
  table.count("mtt_cache", card.mtt_cache_entries, "entries", {64, 1 << 22},
              "Page translations on chip, in lines of 8");
  const std::size_t first = table.rows.size();
  table.count("qp_cache_fills", card.qp_cache_fills, "misses", {1, 8},
              "QP contexts that a sending stage fetches at once");
  table.count("responder_cache", card.responder_cache_entries, "entries", {8, 1 << 17},
              "QPs that can take a send or write without their whole context");
  table.cycles("cache_fill", card.cache_fill, 0, "Added to the read by a miss of a key or a page");
  table.cycles("table_memory", card.table_memory, 1,
               "A cache miss, on a card that keeps its tables in its own memory");
  table.make_optional(first);
}

void add_pcie(Table& table, host::PcieConfig& pcie) {
  table.rows.push_back({"pcie", "", "gen1x1 to gen4x16, or pcix66, pcix100, pcix133",
                        "Kind, speed and width of the slot",
                        [&pcie](auto text) { set_slot(pcie, text); }});
  table.time("pcie_latency", pcie.latency, "One way between the card and the memory controller");
  table.time("memory_latency", pcie.memory_latency, "Host memory's time to answer a DMA read");
  table.count("pcie_link_layer", pcie.link_layer_percent, "%", {0, 50},
              "Share of the link taken by acknowledgements and credits");
  table.power_of_two("pcie_max_payload", pcie.max_payload_bytes, {128, 4096}, "Largest write TLP");
  table.power_of_two("pcie_max_read_request", pcie.max_read_request_bytes, {128, 4096},
                     "Largest read request");
  table.power_of_two("pcie_completion", pcie.completion_bytes, {64, 4096},
                     "Largest read completion");
  table.count("pcie_outstanding_reads", pcie.outstanding_reads, "requests", {1, 256},
              "Read requests in flight");
  table.power_of_two("pcie_write_buffer", pcie.write_buffer_bytes, {4 * KiB, MiB},
                     "Payload that the card holds while waiting for the link");
}

void add_cpu(Table& table, host::CpuCosts& cpu) {
  table.time("cpu_post_call", cpu.post_call, "Entering a post of sends");
  table.time("cpu_post_request", cpu.post_request, "Building one send WQE");
  table.time("cpu_post_return", cpu.post_return, "From a post's doorbell until the CPU goes on");
  table.rows.back().optional = true;
  table.time("cpu_post_receive", cpu.post_receive, "Posting one receive");
  table.time("cpu_doorbell", cpu.doorbell, "The barrier and the doorbell store");
  table.time("cpu_blueflame_chunk", cpu.blueflame_chunk, "Pushing 64 bytes by BlueFlame");
  table.rows.back().optional = true;
  table.time("cpu_map_page", cpu.map_page, "Adding a page to a fast registration's list");
  table.time("cpu_pin_page", cpu.pin_page, "Pinning and mapping a page of an ordinary region");
  table.rows.back().optional = true;
  table.time("cpu_unpin_page", cpu.unpin_page, "Releasing such a page");
  table.rows.back().optional = true;
  table.time("cpu_poll", cpu.poll, "Reading a CQE, or other memory that the card just wrote");
  table.time("cpu_interrupt", cpu.interrupt, "From an interrupt to the code that waited for it");
  table.time("cpu_protocol", cpu.protocol, "Building or handling one iSCSI PDU");
}

}  // namespace

sim::Names<ReceiveLinking> names(ReceiveLinking /*tag*/) {
  static constexpr auto table = std::to_array<sim::Name<ReceiveLinking>>({
      {ReceiveLinking::prelinked, "prelinked"},
      {ReceiveLinking::late, "late"},
  });
  return table;
}

std::vector<Parameter> parameters_of(NodeConfig& config) {
  Table table;
  add_pipeline(table, config.card);
  add_data_path(table, config.card);
  add_tcp(table, config.card.tcp);
  add_keys(table, config.card);
  add_caches(table, config.card);
  add_pcie(table, config.pcie);
  add_cpu(table, config.cpu);
  return std::move(table.rows);
}

std::vector<Parameter> parameters_of(fabric::Config& config) {
  Table table;
  table.time("cable_delay", config.cable_delay, "One way along one cable");
  table.time("switch_latency", config.switch_latency, "First byte in to first byte out");
  table.power_of_two("port_buffer", config.port_buffer_bytes, {8 * KiB, 16 * MiB},
                     "Input buffer of a port, and so the credits of a link");
  return std::move(table.rows);
}

}  // namespace hcasim::presets
