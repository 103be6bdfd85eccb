#include "driver_shim/hosting/server.h"

#include <sys/resource.h>

#include <list>

#include "driver_shim/hosting/server/connection.h"
#include "sim/simulation.h"

namespace hcasim::hosting {
namespace {

// The server holds a descriptor for every thread and file of all its programs.
void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

class Server::State {
 public:
  State(sim::Scheduler& scheduler, const ServerOptions& options)
      : folder{options.folder},
        kernel{scheduler, options, [this] { announce_listener(); }},
        listener{kernel.io, folder / protocol::socket_name, [this](Descriptor socket) {
                   connections.emplace_back(kernel, std::move(socket));
                 }} {}

  void tidy() {
    connections.remove_if(std::mem_fn(&Connection::finished));
    kernel.files.tidy();
  }

  std::filesystem::path folder;
  std::function<void()> on_listen = [] {};
  std::function<void()> on_step = [] {};
  bool stopped = false;
  Kernel kernel;
  std::list<Connection> connections;
  Listener listener;

 private:
  void announce_listener() {
    boost::asio::post(kernel.io, [this] { on_listen(); });
  }
};

Server::Server(sim::Simulation& simulation, const ServerOptions& options)
    : state_{std::make_unique<State>(simulation.scheduler, options)} {
  raise_descriptor_limit();
  std::filesystem::create_directories(sysfs());
}

Server::~Server() = default;

void Server::add(CharacterDevice device) { state_->kernel.files.add(std::move(device)); }

void Server::publish_cqes(std::function<std::uint64_t()> count) {
  state_->kernel.clients.publish_cqes(std::move(count));
}

std::filesystem::path Server::sysfs() const { return state_->folder / protocol::sysfs_name; }

std::map<std::string, std::string> Server::environment() const {
  return {{protocol::folder_variable, state_->folder}, {"SYSFS_PATH", sysfs()}};
}

void Server::on_listen(std::function<void()> handler) { state_->on_listen = std::move(handler); }

void Server::on_step(std::function<void()> handler) { state_->on_step = std::move(handler); }

boost::asio::io_context& Server::io() { return state_->kernel.io; }

void Server::run() {
  // Programs that are still running may keep the cards busy for ever.
  constexpr Time time_to_release = std::chrono::milliseconds{100};

  Kernel& kernel = state_->kernel;
  while (!state_->stopped) {
    kernel.pacer->step();
    state_->tidy();
    state_->on_step();
  }
  state_->stopped = false;
  kernel.io.poll();
  const Time end = kernel.scheduler.now() + time_to_release;
  while (!kernel.scheduler.settle(end) && kernel.scheduler.now() < end) {
  }
  kernel.clients.answer();
  state_->tidy();
}

void Server::stop() { state_->stopped = true; }

const std::vector<std::string>& Server::unfinished_calls() const {
  return state_->kernel.unfinished_calls;
}

}  // namespace hcasim::hosting
