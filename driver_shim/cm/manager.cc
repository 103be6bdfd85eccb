#include "driver_shim/cm/manager.h"

#include "driver_shim/cm/ib/manager.h"
#include "driver_shim/cm/iwarp/manager.h"

namespace hcasim::cm {

const Connection* Manager::next_request(Port port, Time deadline) {
  const Connection* request = nullptr;
  const auto taken = [&] {
    request = take_request(port);
    return request != nullptr;
  };
  changed_.wait_for("a connection request", taken, deadline);
  return request;
}

bool Manager::wait_while(const Connection& connection, State state, Time deadline) {
  return changed_.wait_for(
      "the peer's connection manager", [&] { return connection.state != state; }, deadline);
}

void Manager::announce(const Connection& connection) {
  changed_.notify();
  changes_.emit(connection);
}

std::unique_ptr<Manager> make_manager(sim::Simulation& simulation, verbs::Device& device,
                                      const Config& config) {
  verbs::Driver& driver = device.driver();
  if (hca::iwarp::Connections* const card = driver.connections())
    return std::make_unique<IwarpManager>(simulation.scheduler, *card, driver.attributes());
  return std::make_unique<InfinibandManager>(simulation, device, config);
}

}  // namespace hcasim::cm
