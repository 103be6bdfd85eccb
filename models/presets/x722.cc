#include <array>

#include "models/presets/preset.h"
#include "sim/bytes.h"

namespace hcasim::presets {
namespace {

constexpr std::string_view no_x722_timing = "no timing of this card is published";

// Round numbers of the order of a ConnectX-3's, in ranges twice as wide or more.
constexpr std::array x722_settings{
    assumed("clock", "400", "200", "1000", no_x722_timing),
    assumed("doorbell_latency", "16", "4", "64"),
    assumed("doorbell_interval", "8", "2", "32"),
    assumed("doorbell_fifo", "64", "16", "256"),
    assumed("wqe_fetch_latency", "16", "4", "80"),
    assumed("wqe_fetch_interval", "8", "2", "32"),
    assumed("wqe_fetch_fifo", "8", "4", "32"),
    assumed("wqe_fetch_slots", "8", "2", "16", "in quanta"),
    assumed("wqe_fetch_bytes", "64", "64", "128", "the longest WQE"),
    assumed("wqe_prefetch", "16", "8", "32"),
    assumed("receive_prefetch", "4", "1", "16"),
    assumed("requester_latency", "40", "6", "400"),
    assumed("requester_interval", "20", "6", "80"),
    assumed("requester_fifo", "16", "8", "32"),
    assumed("transmit_latency", "40", "8", "400"),
    assumed("transmit_interval", "8", "2", "24"),
    assumed("receive_latency", "80", "12", "800"),
    assumed("receive_interval", "20", "6", "80"),
    assumed("reply_latency", "40", "6", "400"),
    assumed("reply_interval", "20", "6", "80"),
    assumed("reply_fifo", "16", "8", "32"),
    assumed("retire_latency", "10", "2", "48"),
    assumed("retire_interval", "8", "2", "24"),
    assumed("completion_latency", "16", "4", "64"),
    assumed("completion_interval", "8", "4", "32"),
    assumed("completion_fifo", "32", "8", "64"),
    assumed("command", "2000", "500", "40000"),

    assumed("tcp_window", "256KiB", "64KiB", "1MiB", "what Linux's irdma asks for"),
    assumed("tcp_timeout", "1ms", "100us", "200ms"),
    assumed("tcp_retries", "10", "3", "15"),

    published("memory_extensions", "true", "MEM_MGT_EXTENSIONS, as Linux's irdma reports it"),
    assumed("key_fifo", "8", "2", "16"),
    assumed("bind", "100", "30", "1200", no_x722_timing),
    assumed("fast_register", "100", "30", "1200", no_x722_timing),
    assumed("invalidate", "100", "30", "1200", no_x722_timing),
    assumed("qp_cache", "128", "32", "1024"),
    assumed("mpt_cache", "128", "32", "1024"),
    assumed("mtt_cache", "2048", "512", "8192"),

    assumed("pcie", "gen3x8", "gen3x4", "gen3x16"),
    assumed("pcie_latency", "210ns", "100ns", "300ns",
            "a 64-byte DMA read takes 520 to 547 ns in Neugebauer et al., SIGCOMM 2018"),
    assumed("memory_latency", "100ns", "50ns", "150ns"),
    assumed("pcie_link_layer", "4", "2", "10"),
    assumed("pcie_max_payload", "256", "128", "256", "usual for a server's root port"),
    assumed("pcie_max_read_request", "512", "256", "4096", "the PCIe default"),
    assumed("pcie_completion", "128", "64", "256"),
    assumed("pcie_outstanding_reads", "32", "16", "64", "five-bit tags"),
    assumed("pcie_write_buffer", "16KiB", "8KiB", "64KiB"),

    assumed("cpu_post_call", "20ns", "10ns", "60ns"),
    assumed("cpu_post_request", "25ns", "10ns", "80ns"),
    assumed("cpu_post_receive", "25ns", "10ns", "80ns"),
    assumed("cpu_doorbell", "25ns", "10ns", "150ns"),
    assumed("cpu_map_page", "5ns", "2ns", "20ns"),
    assumed("cpu_poll", "40ns", "20ns", "120ns"),
    assumed("cpu_interrupt", "3us", "1us", "10us"),
    assumed("cpu_protocol", "150ns", "50ns", "2us"),
};

}  // namespace

const Preset& x722() {
  static const Preset preset{.name = "x722",
                             .title = "Intel X722 (i40iw, iWARP)",
                             .family = Family::i40iw,
                             .device_prefix = "irdma",
                             .abilities = {.links = {fabric::LinkKind::ethernet_10g},
                                           .max_mtu = 4096,
                                           .max_queue_pairs = 16'381,
                                           .max_keys = 262'143,
                                           .max_queue_depth = 895,
                                           .max_inline_bytes = 48,
                                           .max_fast_reg_pages = 512,
                                           .max_message_bytes = 2 * GiB - 1,
                                           .windows = true,
                                           .read_with_invalidate = true,
                                           .atomics = false,
                                           .immediates = false},
                             .settings = x722_settings,
                             .uncalibrated = true};
  return preset;
}

}  // namespace hcasim::presets
