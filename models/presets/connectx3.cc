#include <array>

#include "models/presets/preset.h"
#include "sim/bytes.h"

namespace hcasim::presets {
namespace {

constexpr std::string_view unpublished = "no cost of a key operation is published";

// docs/timing.md says how these follow from the curves of one pair of hosts on QDR.
constexpr std::string_view small_latency = "ib_write_lat against ib_read_lat at 2 B (S01)";
constexpr std::string_view dma_read =
    "the step where inline ends (S01), and a doorbell against BlueFlame (S03)";
constexpr std::string_view only_sum = "the data fix only the sum along a path";

constexpr std::array connectx3_settings{
    published("clock", "427", "hca_core_clock, as ibv_devinfo reports it"),
    assumed("doorbell_latency", "4", "2", "32", only_sum),
    assumed("doorbell_interval", "4", "2", "16"),
    assumed("doorbell_fifo", "64", "16", "256"),
    assumed("wqe_fetch_latency", "4", "2", "40", only_sum),
    assumed("wqe_fetch_interval", "8", "2", "16"),
    assumed("wqe_fetch_fifo", "8", "4", "32"),
    assumed("wqe_fetch_slots", "8", "2", "16", "the driver leaves 2 KiB of prefetch headroom"),
    fitted("wqe_fetch_bytes", "256", "a doorbell adds the same from 2 to 128 B inline (S03)"),
    assumed("wqe_prefetch", "16", "8", "32"),
    assumed("receive_prefetch", "8", "1", "16"),
    assumed("requester_latency", "12", "6", "48", only_sum),
    fitted("requester_interval", "11", "38 M outbound writes a second in HERD (S19-04)"),
    assumed("requester_fifo", "24", "8", "32"),
    assumed("transmit_latency", "64", "32", "96", only_sum),
    assumed("transmit_interval", "4", "2", "12"),
    fitted("receive_latency", "100", small_latency),
    fitted("receive_interval", "12", "35 M inbound writes a second in HERD (S19-01)"),
    fitted(
        "receive_scatter", "7",
        "21.8 M receives and 22 M read responses a second, against 35 M writes (S20-02, S19-03)"),
    assumed("reply_latency", "12", "6", "48"),
    fitted("reply_interval", "16", "26 M inbound reads a second in HERD (S19-02)"),
    assumed("reply_fifo", "24", "8", "32"),
    assumed("retire_latency", "6", "2", "24"),
    assumed("retire_interval", "4", "2", "12"),
    fitted("completion_latency", "22", "ib_send_lat against ib_write_lat, inline (S01)"),
    assumed("completion_interval", "8", "4", "16"),
    assumed("completion_fifo", "32", "8", "64"),
    assumed("command", "2000", "500", "40000"),
    fitted("command_add_key", "8500", "ibv_reg_mr in LITE, SOSP 2017 (S22-18 to S22-21)"),
    fitted("command_remove_key", "13500", "ibv_dereg_mr in LITE (S22-22 to S22-25)"),

    fitted("packet_copy", "41", "the slope of latency from 256 B to one MTU (S01)"),
    fitted("inline_copy", "256", "the slope of latency while inline (S01, S03)"),
    fitted("transmit_gap", "6", "bandwidth and latency at 1 MiB (S01)"),
    fitted("send_gap", "20", "ib_send_bw at 1 and 2 KiB (S01)"),
    fitted("read_gap", "28", "ib_read_bw at 1 and 2 KiB (S01)"),
    fitted("atomic_hold", "12", "between ib_atomic_bw (S01) and a whole card's rate (S20)"),

    published("memory_extensions", "true", "MEM_MGT_EXTENSIONS, as ibv_devinfo reports it"),
    assumed("strong_ordering", "acknowledged", "transmitted", "acknowledged",
            "the drivers set the bit, and do not say what it waits for"),
    assumed("refused_invalidate", "silence", "silence", "nak", "what rdma-unit-test expects"),
    assumed("key_fifo", "8", "2", "16"),
    assumed("bind", "100", "30", "600", unpublished),
    assumed("fast_register", "100", "30", "600", unpublished),
    assumed("fast_register_page", "2", "1", "8", unpublished),
    assumed("invalidate", "120", "30", "800", unpublished),
    fitted("qp_cache", "80", "read rates over 88 to 790 QPs in FaSST, OSDI 2016 (S21)"),
    fitted("qp_cache_fills", "2", "the write rate over 256 QPs in HERD, SIGCOMM 2014 (S19-05)"),
    assumed("responder_cache", "2048", "256", "8192",
            "1,600 clients do not slow inbound writes much in HERD, SIGCOMM 2014"),
    assumed("mpt_cache", "128", "104", "256",
            "100 regions fit and 1,000 do not in LITE, SOSP 2017"),
    published("mtt_cache", "2048", "Guo et al., RDMA over Commodity Ethernet, SIGCOMM 2016"),
    assumed("cache_fill", "125", "0", "250",
            "125 fits LITE's write rates (S22-08 to S22-17), but the time may be its hosts'"),

    published("pcie", "gen3x8", "the card's host interface"),
    fitted("pcie_latency", "110ns", dma_read),
    assumed("memory_latency", "100ns", "50ns", "150ns"),
    assumed("pcie_link_layer", "4", "2", "10"),
    assumed("pcie_max_payload", "256", "128", "256", "usual for a server's root port"),
    assumed("pcie_max_read_request", "512", "256", "4096", "the PCIe default"),
    published("pcie_completion", "128", "Kalia et al., Design Guidelines for RDMA, ATC 2016"),
    assumed("pcie_outstanding_reads", "32", "16", "64", "five-bit tags"),
    assumed("pcie_write_buffer", "16KiB", "8KiB", "64KiB"),

    assumed("cpu_post_call", "15ns", "10ns", "60ns"),
    assumed("cpu_post_request", "20ns", "10ns", "80ns"),
    fitted("cpu_post_return", "145ns", "the rate of small messages on one QP (S01)"),
    assumed("cpu_post_receive", "20ns", "10ns", "80ns"),
    assumed("cpu_doorbell", "10ns", "5ns", "150ns"),
    assumed("cpu_blueflame_chunk", "28ns", "10ns", "100ns"),
    assumed("cpu_map_page", "5ns", "2ns", "20ns"),
    fitted("cpu_pin_page", "1180ns", "the slope of ibv_reg_mr in LITE (S22-18 to S22-21)"),
    fitted("cpu_unpin_page", "78ns", "the slope of ibv_dereg_mr in LITE (S22-22 to S22-25)"),
    assumed("cpu_poll", "30ns", "20ns", "120ns"),
    assumed("cpu_interrupt", "3us", "1us", "10us"),
    assumed("cpu_protocol", "150ns", "50ns", "2us"),
};

}  // namespace

const Preset& connectx3() {
  using enum fabric::LinkKind;
  static const Preset preset{.name = "connectx3",
                             .title = "Mellanox ConnectX-3 (mlx4)",
                             .family = Family::mlx4,
                             .device_prefix = "mlx4_",
                             .abilities = {.links = {sdr, ddr, qdr, fdr10, fdr},
                                           .max_mtu = 4096,
                                           .max_queue_pairs = 131'000,
                                           .max_keys = 524'032,
                                           .max_queue_depth = 16'351,
                                           .max_srqs = 65'472,
                                           .max_srq_depth = 16'383,
                                           .max_inline_bytes = 912,
                                           .max_fast_reg_pages = 511,
                                           .max_message_bytes = GiB,
                                           .windows = true},
                             .settings = connectx3_settings};
  return preset;
}

}  // namespace hcasim::presets
