#include <array>
#include <vector>

#include "models/mthca/chip.h"
#include "models/presets/preset.h"

namespace hcasim::presets {
namespace {

// Nothing is published of either chip's insides, so they share one guess at the pipeline. It was
// scaled to the end-to-end latencies that the bus latencies below are fitted to.
constexpr std::array infinihost_settings{
    assumed("clock", "167", "133", "250", "no core clock is published"),
    assumed("doorbell_latency", "12", "4", "48"),
    assumed("doorbell_interval", "8", "2", "32"),
    assumed("doorbell_fifo", "64", "16", "256"),
    assumed("wqe_fetch_latency", "24", "8", "64"),
    assumed("wqe_fetch_interval", "16", "4", "64"),
    assumed("wqe_fetch_fifo", "4", "2", "16"),
    assumed("wqe_fetch_bytes", "256", "64", "256"),
    assumed("wqe_prefetch", "8", "2", "16"),
    assumed("requester_latency", "64", "24", "160"),
    assumed("requester_interval", "64", "24", "160"),
    assumed("requester_fifo", "8", "4", "16"),
    assumed("transmit_latency", "32", "8", "64"),
    assumed("transmit_interval", "8", "2", "24"),
    assumed("receive_latency", "96", "32", "200"),
    assumed("receive_interval", "48", "16", "128"),
    assumed("reply_latency", "48", "16", "160"),
    assumed("reply_interval", "48", "16", "128"),
    assumed("reply_fifo", "8", "4", "16"),
    assumed("retire_latency", "16", "4", "64"),
    assumed("retire_interval", "8", "2", "32"),
    assumed("completion_latency", "24", "8", "64"),
    assumed("completion_interval", "16", "4", "48"),
    assumed("completion_fifo", "16", "8", "64"),
    assumed("command", "4000", "500", "40000"),

    assumed("packet_copy", "0", "0", "128"),
    assumed("inline_copy", "0", "0", "256"),
    assumed("transmit_gap", "0", "0", "8"),
    assumed("send_gap", "0", "0", "32"),
    assumed("read_gap", "0", "0", "32"),
    assumed("atomic_hold", "0", "0", "32"),

    published("memory_extensions", "false", "no MEM_MGT_EXTENSIONS, as ibv_devinfo reports it"),
    assumed("qp_cache", "32", "8", "256"),
    assumed("mpt_cache", "64", "16", "256"),
    assumed("mtt_cache", "512", "128", "2048"),

    assumed("memory_latency", "120ns", "70ns", "200ns"),
    assumed("pcie_write_buffer", "8KiB", "4KiB", "32KiB"),

    assumed("cpu_post_call", "40ns", "20ns", "150ns"),
    assumed("cpu_post_request", "60ns", "20ns", "200ns"),
    assumed("cpu_post_receive", "60ns", "20ns", "200ns"),
    assumed("cpu_doorbell", "80ns", "25ns", "300ns"),
    assumed("cpu_poll", "100ns", "40ns", "250ns"),
    assumed("cpu_interrupt", "6us", "3us", "15us"),
    assumed("cpu_protocol", "300ns", "100ns", "4us"),
};

constexpr std::array tavor_settings{
    assumed("wqe_fetch_slots", "1", "1", "1", "only a WQE's link says where the next one is"),
    assumed("receive_prefetch", "1", "1", "4", "the same"),
    assumed("table_memory", "24", "12", "64", "DDR memory on the card"),
    published("pcie", "pcix133", "the card's host interface"),
    fitted("pcie_latency", "625ns",
           "5.0 us for a small message in Liu et al., InfiniBand with PCI Express"),
    fitted("pcie_link_layer", "6", "781 MB/s one way in the same paper"),
    assumed("pcie_max_payload", "2048", "512", "4096"),
    fitted("pcie_max_read_request", "2048", "the same bandwidth, which 512 cannot reach"),
    assumed("pcie_completion", "512", "128", "4096"),
    assumed("pcie_outstanding_reads", "4", "2", "8"),
    assumed("cpu_map_page", "60ns", "20ns", "200ns", "an uncached store to the card"),
};

constexpr std::array arbel_settings{
    assumed("wqe_fetch_slots", "4", "1", "8", "the ring is linked before it is used"),
    assumed("receive_prefetch", "4", "1", "8"),
    published("pcie", "gen1x8", "the card's host interface"),
    fitted("pcie_latency", "385ns",
           "3.8 us for a small message in Liu et al., InfiniBand with PCI Express"),
    fitted("pcie_link_layer", "8",
           "1402 MB/s between 1 and 4 MiB in an osu_latency run on InfiniHost III Lx, Open MPI "
           "users list, 2010"),
    assumed("pcie_max_payload", "128", "128", "256", "usual for chipsets of its time"),
    assumed("pcie_max_read_request", "512", "256", "4096", "the PCIe default"),
    assumed("pcie_completion", "64", "64", "128", "usual for chipsets of its time"),
    assumed("pcie_outstanding_reads", "16", "4", "32"),
    assumed("cpu_map_page", "10ns", "5ns", "40ns"),
};

std::vector<Setting> with_infinihost_settings(std::span<const Setting> own) {
  std::vector<Setting> all{infinihost_settings.begin(), infinihost_settings.end()};
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

Abilities abilities_of(mthca::Chip chip) {
  using enum fabric::LinkKind;
  constexpr std::uint32_t bytes_before_inline_data = 36;
  const mthca::Limits limits = mthca::limits_of(chip);
  const bool is_tavor = chip == mthca::Chip::tavor;
  return {.links = is_tavor ? std::vector{sdr} : std::vector{sdr, ddr},
          .max_mtu = mthca::max_mtu,
          .max_queue_pairs = mthca::qp_table.usable(),
          .max_keys = mthca::key_table.usable(),
          .max_queue_depth = limits.max_wqes,
          .max_srqs = mthca::srq_table.usable(),
          .max_srq_depth = limits.max_wqes,
          .max_inline_bytes = limits.max_wqe_bytes - bytes_before_inline_data,
          .max_message_bytes = mthca::max_message_bytes,
          .fmr = true,
          .memory_extensions = false,
          .linked_receives = is_tavor};
}

}  // namespace

const Preset& tavor() {
  static const std::vector<Setting> settings = with_infinihost_settings(tavor_settings);
  static const Preset preset{.name = "tavor",
                             .title = "Mellanox InfiniHost, MT23108 (mthca)",
                             .family = Family::tavor,
                             .device_prefix = "mthca",
                             .abilities = abilities_of(mthca::Chip::tavor),
                             .settings = settings};
  return preset;
}

const Preset& arbel() {
  static const std::vector<Setting> settings = with_infinihost_settings(arbel_settings);
  static const Preset preset{.name = "arbel",
                             .title = "Mellanox InfiniHost III Ex, mem-free (mthca)",
                             .family = Family::arbel,
                             .device_prefix = "mthca",
                             .abilities = abilities_of(mthca::Chip::arbel),
                             .settings = settings};
  return preset;
}

}  // namespace hcasim::presets
