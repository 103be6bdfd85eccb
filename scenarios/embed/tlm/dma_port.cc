#include "scenarios/embed/tlm/dma_port.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/host/pages.h"
#include "scenarios/embed/tlm/pacer.h"
#include "scenarios/embed/tlm/payloads.h"

namespace hcasim::embed {

DmaPort::DmaPort(const sc_core::sc_module_name& name, const sim::Simulation& simulation,
                 InterruptLine& line)
    : sc_module{name}, simulation_{simulation}, line_{line} {
  SC_HAS_PROCESS(DmaPort);
  SC_THREAD(serve);
}

void DmaPort::read(host::BusAddress address, Bytes into) {
  submit({Transfer::Kind::read, simulation_.now(), address, into}, 0);
}

void DmaPort::write(host::BusAddress address, ConstBytes from) {
  submit({Transfer::Kind::write, simulation_.now(), address, {}, {from.begin(), from.end()}},
         most_posted);
}

void DmaPort::interrupt(std::uint32_t /*vector*/) {
  submit({Transfer::Kind::interrupt, simulation_.now()}, most_posted);
}

void DmaPort::submit(Transfer transfer, std::size_t may_remain) {
  transfers_.push_back(std::move(transfer));
  submitted_.notify();
  while (transfers_.size() > may_remain) wait(finished_);
}

void DmaPort::serve() {
  while (true) {
    while (transfers_.empty()) wait(submitted_);
    perform(transfers_.front());
    transfers_.pop_front();
    ++finished_count_;
    finished_.notify();
  }
}

void DmaPort::perform(Transfer& transfer) {
  const sc_core::sc_time lag = sc_core::sc_time_stamp() - to_kernel(transfer.due);
  statistics_.longest_lag = std::max(statistics_.longest_lag, lag);
  if (transfer.kind == Transfer::Kind::interrupt) {
    ++statistics_.interrupts;
    line_.raise();
    return;
  }
  const bool is_read = transfer.kind == Transfer::Kind::read;
  const Bytes data = is_read ? transfer.into : Bytes{transfer.from};
  host::for_each_page(transfer.address, data.size(),
                      [&](host::BusAddress at, std::uint64_t done, std::uint32_t size) {
                        access(is_read ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND, at,
                               data.subspan(done, size));
                      });
}

// As on PCIe, a read that fails gives all-ones, and a write that fails is lost.
void DmaPort::access(tlm::tlm_command command, host::BusAddress address, Bytes data) {
  const bool is_read = command == tlm::TLM_READ_COMMAND;
  ++(is_read ? statistics_.dma_reads : statistics_.dma_writes);
  transact(socket, payload_, command, raw(address), data);
  if (payload_.is_response_ok()) return;
  if (is_read) std::ranges::fill(data, 0xff);
  if (statistics_.dma_errors++ > 0) return;
  const std::string message =
      fmt::format("{}: {}; further errors are only counted", get_parent_object()->name(),
                  describe_response(payload_, raw(address)));
  SC_REPORT_WARNING("hcasim/dma", message.c_str());
}

}  // namespace hcasim::embed
