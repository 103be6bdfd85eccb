#include "scenarios/embed/tlm/bus_master.h"

#include <fmt/format.h>

#include "scenarios/embed/tlm/payloads.h"
#include "scenarios/embed/tlm/register_map.h"

namespace hcasim::embed {

BusMaster::BusMaster(const sc_core::sc_module_name& name, Pacer& pacer, std::uint64_t card_base)
    : sc_module{name}, pacer_{pacer}, card_base_{card_base} {
  SC_HAS_PROCESS(BusMaster);
  SC_THREAD(serve);
}

void BusMaster::on_write(const host::MmioWrite& write) { submit({write}); }

void BusMaster::on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) {
  submit({{bar, offset}, into});
  const std::uint64_t turn = finished_count_ + accesses_.size();
  read_finished_.wait_for("a register", [&] { return finished_count_ >= turn; });
}

void BusMaster::submit(const Access& access) {
  accesses_.push_back(access);
  submitted_.notify();
}

void BusMaster::serve() {
  while (true) {
    while (accesses_.empty()) wait(submitted_);
    perform(accesses_.front());
    accesses_.pop_front();
    ++finished_count_;
  }
}

void BusMaster::perform(Access& access) {
  const std::uint64_t address = card_base_ + address_of(access.place.bar, access.place.offset);
  if (access.into.empty()) {
    transact(socket, payload_, tlm::TLM_WRITE_COMMAND, address,
             Bytes{access.place.bytes}.first(access.place.size));
  } else {
    transact(socket, payload_, tlm::TLM_READ_COMMAND, address, access.into);
    pacer_.catch_up();
    read_finished_.notify();
    pacer_.poke();
  }
  if (payload_.is_response_ok()) return;
  const std::string message = fmt::format("{}: {}; is its card at {:#x}?", name(),
                                          describe_response(payload_, address), card_base_);
  SC_REPORT_ERROR("hcasim/processor", message.c_str());
}

}  // namespace hcasim::embed
