#include "driver_shim/hosting/server/kernel.h"

#include "driver_shim/hosting/server/lock_step.h"
#include "driver_shim/hosting/server/wall_pacer.h"

namespace hcasim::hosting {
namespace {

std::unique_ptr<Pacer> make_pacer(Kernel& kernel, const ServerOptions& options) {
  if (options.timed) {
    return std::make_unique<LockStep>(kernel.scheduler, kernel.io, kernel.clients, options.warn);
  }
  return std::make_unique<WallPacer>(kernel.scheduler, kernel.io, kernel.clients);
}

}  // namespace

Kernel::Kernel(sim::Scheduler& simulation_scheduler, const ServerOptions& options,
               std::function<void()> on_listen)
    : scheduler{simulation_scheduler},
      timed{options.timed},
      announce_listener{std::move(on_listen)},
      clients{scheduler, options.folder / protocol::status_name, timed, options.cpu},
      pacer{make_pacer(*this, options)},
      files{scheduler, io, *pacer, options.cpu.interrupt, announce_listener} {
  clients.published().attach([this](Time /*now*/) { files.show_clocks(); });
}

std::shared_ptr<HostedProcess> Kernel::process(pid_t pid, std::uint64_t image, Descriptor mem) {
  std::erase_if(processes_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<HostedProcess>& known = processes_[{pid, image}];
  if (!known.expired()) return known.lock();
  auto made = std::make_shared<HostedProcess>(pid, std::move(mem), iommus_);
  known = made;
  return made;
}

}  // namespace hcasim::hosting
