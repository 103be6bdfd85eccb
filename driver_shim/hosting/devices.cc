#include "driver_shim/hosting/devices.h"

#include "driver_shim/hosting/sysfs/tree.h"
#include "driver_shim/hosting/ucma/file.h"
#include "driver_shim/hosting/ucma/ib/transport.h"
#include "driver_shim/hosting/ucma/iwarp/transport.h"
#include "driver_shim/hosting/uverbs/file.h"
#include "driver_shim/i40iw/abi.h"
#include "driver_shim/mlx4/abi.h"
#include "driver_shim/mthca/abi.h"
#include "sim/simulation.h"
#include "sim/thread.h"

namespace hcasim::hosting {
namespace {

using OpenedFile = verbs::Result<std::shared_ptr<DeviceFile>>;

const uverbs::Family& family_of(const HostedNode& node) {
  for (const uverbs::Family* family :
       {&mlx4::hosted_family(), &mthca::hosted_family(), &i40iw::hosted_family()}) {
    if (node.device_name.starts_with(family->name)) return *family;
  }
  throw verbs::Error{verbs::Errno::eopnotsupp, "find a provider for " + node.device_name};
}

class InertFile final : public DeviceFile {
  verbs::Errno write(Caller& /*caller*/, ConstBytes /*command*/) override {
    return verbs::Errno::einval;
  }
  void release() override {}
};

CharacterDevice uverbs_device(sysfs::Tree& tree, const HostedNode& node) {
  const auto card = std::make_shared<uverbs::Card>(node, family_of(node));
  return {tree.add(node, card->family), [card](Caller&, FileServices&) {
            return OpenedFile{std::make_shared<uverbs::File>(card)};
          }};
}

CharacterDevice rdma_cm_device(sim::Scheduler& scheduler, const std::vector<HostedNode>& nodes) {
  const auto registry = std::make_shared<ucma::Registry>(scheduler);
  const auto subnet = std::make_shared<ucma::ib::Subnet>();
  const auto network = std::make_shared<ucma::iwarp::Network>();
  for (const HostedNode& node : nodes) {
    if (node.driver->attributes().transport == verbs::Transport::iwarp) {
      registry->add_card(node.address, std::make_unique<ucma::iwarp::Transport>(node, network));
    } else {
      registry->add_card(node.address, std::make_unique<ucma::ib::Transport>(node, subnet));
    }
  }
  return {"rdma_cm", [registry](Caller&, FileServices& services) {
            return OpenedFile{std::make_shared<ucma::File>(registry, services)};
          }};
}

CharacterDevice sysfs_device(const std::shared_ptr<sysfs::Tree>& tree) {
  return {"sysfs", [tree](Caller&, FileServices&) {
            tree->refresh();
            return OpenedFile{std::make_shared<InertFile>()};
          }};
}

}  // namespace

std::vector<CharacterDevice> make_devices(sim::Simulation& simulation,
                                          const std::filesystem::path& sysfs,
                                          const std::vector<HostedNode>& nodes) {
  const auto tree = std::make_shared<sysfs::Tree>(sysfs);
  std::vector<CharacterDevice> devices{sysfs_device(tree)};
  const auto ask_cards = [&] {
    for (const HostedNode& node : nodes) devices.push_back(uverbs_device(*tree, node));
    devices.push_back(rdma_cm_device(simulation.scheduler, nodes));
  };
  const sim::Thread probe{simulation.scheduler, "probing the cards", ask_cards};
  while (!probe.finished()) simulation.scheduler.run_until(simulation.scheduler.next_event());
  return devices;
}

void add_devices(sim::Simulation& simulation, Server& server,
                 const std::vector<HostedNode>& nodes) {
  for (CharacterDevice& device : make_devices(simulation, server.sysfs(), nodes))
    server.add(std::move(device));
  for (const HostedNode& node : nodes) {
    server.publish_cqes([observer = node.driver->observer()] {
      return observer != nullptr ? observer->cqes_written() : 0;
    });
  }
}

}  // namespace hcasim::hosting
