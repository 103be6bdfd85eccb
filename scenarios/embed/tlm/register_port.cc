#include "scenarios/embed/tlm/register_port.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <vector>

#include "models/mlx4/layouts/hcr.h"
#include "scenarios/embed/tlm/payloads.h"

namespace hcasim::embed {
namespace {

constexpr std::uint64_t command_word_address =
    Card::bar0_offset + mlx4::hcr_offset + mlx4::Hcr::control_word;

bool covers(std::uint64_t address, ConstBytes data, std::uint64_t word) {
  return word - address < data.size();
}

tlm::tlm_response_status check_register_access(const tlm::tlm_generic_payload& payload) {
  const std::optional<BarPlace> place = place_of(payload.get_address());
  const unsigned length = payload.get_data_length();
  if (!place || place->offset % register_bytes != 0 || length > place->room) {
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  if (length % register_bytes != 0 || length > host::MmioWrite::capacity) {
    return tlm::TLM_BURST_ERROR_RESPONSE;
  }
  return check_plain_burst(payload);
}

}  // namespace

RegisterPort::RegisterPort(const sc_core::sc_module_name& name, external::Card& card, Pacer& pacer,
                           const DmaPort& dma, InterruptLine& line, Time pcie_latency)
    : sc_module{name},
      card_{card},
      pacer_{pacer},
      dma_{dma},
      line_{line},
      patience_{std::max<Time>(4 * pcie_latency, std::chrono::nanoseconds{100})} {
  socket.register_b_transport(this, &RegisterPort::b_transport);
  socket.register_transport_dbg(this, &RegisterPort::transport_dbg);
}

void RegisterPort::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const tlm::tlm_response_status status = check_register_access(payload);
  if (status == tlm::TLM_OK_RESPONSE && payload.is_write()) {
    write(payload.get_address(), data_of(payload), delay);
  } else if (status == tlm::TLM_OK_RESPONSE && payload.is_read()) {
    synchronise(delay);
    read(payload.get_address(), data_of(payload));
  }
  payload.set_response_status(status);
}

// The line falls at once, and not when the write has crossed the link. So an interrupt that comes
// after a handler has cleared it and looked at the event queues cannot be lost.
void RegisterPort::write(std::uint64_t address, ConstBytes data, const sc_core::sc_time& delay) {
  if (covers(address, data, Card::clear_interrupt)) line_.clear();
  if (covers(address, data, command_word_address)) command_transfers_.reset();
  const BarPlace place = place_of(address).value();
  card_.write(from_kernel(sc_core::sc_time_stamp() + delay), place.bar, place.offset, data);
  pacer_.poke();
}

// The initiator may hold a bus that a DMA read is waiting for, while that read holds up the
// simulation that would answer this one. So an overdue read is answered out of turn.
void RegisterPort::read(std::uint64_t address, Bytes into) {
  const BarPlace place = place_of(address).value();
  const auto answer = std::make_shared<std::vector<std::uint8_t>>();  // outlives a killed initiator
  card_.read(kernel_now(), place.bar, place.offset, static_cast<std::uint32_t>(into.size()),
             [this, answer](ConstBytes data) {
               answer->assign(data.begin(), data.end());
               answered_.notify(sc_core::SC_ZERO_TIME);
             });
  pacer_.poke();
  const sc_core::sc_time patience = to_kernel(patience_);
  const sc_core::sc_time overdue_at = sc_core::sc_time_stamp() + patience;
  while (answer->empty()) {
    wait(patience, answered_);
    const bool overdue = answer->empty() && sc_core::sc_time_stamp() >= overdue_at;
    if (overdue && pacer_.is_held()) card_.finish_accesses();
  }
  std::ranges::copy(*answer, into.begin());
  if (covers(address, into, command_word_address)) {
    keep_busy_until_output_lands(into.subspan(command_word_address - address, register_bytes));
  }
}

// On PCIe a read's answer follows the card's earlier writes. Waiting for them here could deadlock
// on the initiator's bus, so the one register that tells of such writes is held back instead.
void RegisterPort::keep_busy_until_output_lands(Bytes command_word) {
  mlx4::Hcr hcr;
  const Bytes word = Bytes{hcr.bytes}.subspan(mlx4::Hcr::control_word);
  std::ranges::copy(command_word, word.begin());
  if (hcr.get<mlx4::Hcr::go>()) return;
  if (!command_transfers_) command_transfers_ = dma_.submitted_count();
  hcr.set<mlx4::Hcr::go>(dma_.finished_count() < *command_transfers_);
  std::ranges::copy(word, command_word.begin());
}

// Every register that can be written starts something, so a debugger may only read.
unsigned RegisterPort::transport_dbg(tlm::tlm_generic_payload& payload) {
  const std::optional<BarPlace> place = place_of(payload.get_address());
  if (!place || !payload.is_read()) return 0;
  pacer_.catch_up();
  const Bytes into = data_of(payload);
  const std::uint64_t length = std::min<std::uint64_t>(into.size(), place->room);
  for (std::uint64_t done = 0; done < length; ++done) {
    const std::uint64_t offset = place->offset + done;
    std::array<std::uint8_t, register_bytes> word{};
    card_.peek(place->bar, offset - offset % register_bytes, word);
    into[done] = word[offset % register_bytes];
  }
  return static_cast<unsigned>(length);
}

}  // namespace hcasim::embed
