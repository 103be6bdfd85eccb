#include "models/i40iw/card.h"

#include <algorithm>

#include "fabric/iwarp/layouts.h"
#include "fabric/port.h"
#include "models/host/pcie.h"
#include "models/i40iw/layouts/cqe.h"
#include "models/i40iw/layouts/registers.h"
#include "sim/simulation.h"

namespace hcasim::i40iw {
namespace {

constexpr std::uint32_t command_bytes = 64;
constexpr hca::DoorbellPage shared_page{0};

template <typename Register>
bool is_to(const host::MmioWrite& write) {
  return write.bar == register_bar && write.offset == Register::offset &&
         write.size == Register::size;
}

}  // namespace

Card::Card(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie,
           fabric::Port& port)
    : simulation_{simulation},
      config_{config},
      pcie_{pcie},
      lid_{port.lid()},
      engine_{simulation, config, pcie, port, formats_} {
  pcie.plug(*this);
}

std::uint64_t Card::mac_address() const {
  return std::uint64_t{fabric::iwarp::Ethernet::local_prefix} << 16 | raw(lid_);
}

Time Card::fetch_command(host::BusAddress queue) {
  const Time arrival = pcie_.read(queue, simulation_.buffers.take(), 0, command_bytes);
  return engine_.clock().align(arrival) + engine_.clock().duration(config_.command);
}

Time Card::complete_command(host::BusAddress queue) {
  sim::BufferRef completion = simulation_.buffers.take();
  Cqe{}.store(completion->bytes());
  return pcie_.write(queue + command_bytes, std::move(completion), 0, Cqe::size);
}

void Card::on_write(const host::MmioWrite& write) {
  if (is_to<SendDoorbell>(write)) {
    const hca::Qpn qpn = SendDoorbell::from(write.data()).get<SendDoorbell::qpn>();
    engine_.ring(hca::SendDoorbell{shared_page, qpn, write.sent});
  } else if (is_to<CqDoorbell>(write)) {
    engine_.arm_cq_from_record(shared_page, CqDoorbell::from(write.data()).get<CqDoorbell::cqn>());
  } else if (is_to<EqDoorbell>(write)) {
    const auto doorbell = EqDoorbell::from(write.data());
    engine_.update_eq(doorbell.get<EqDoorbell::eqn>(), doorbell.get<EqDoorbell::consumed>(), true);
  }
}

void Card::on_read(std::uint32_t /*bar*/, std::uint64_t /*offset*/, Bytes into) {
  std::ranges::fill(into, 0);
}

}  // namespace hcasim::i40iw
