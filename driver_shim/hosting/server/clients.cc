#include "driver_shim/hosting/server/clients.h"

#include <fcntl.h>

#include <algorithm>
#include <new>

namespace hcasim::hosting {
namespace {

// About what rdtsc and the vDSO's clock_gettime take. It must not be zero, or a loop that waits for
// the clock would never end.
constexpr Time clock_read_cost = std::chrono::nanoseconds{10};

}  // namespace

Clients::Clients(const sim::Scheduler& scheduler, const std::filesystem::path& status_file,
                 bool timed, const host::CpuCosts& cpu)
    : scheduler_{scheduler},
      status_page_{Descriptor::open(status_file, O_RDWR | O_CREAT | O_EXCL)},
      status_{*new (status_page_.bytes().data()) protocol::Status{}} {
  status_.timed = timed ? 1 : 0;
  status_.costs.post_call = to_protocol(cpu.post_call);
  status_.costs.post_send = to_protocol(cpu.post_request);
  status_.costs.post_return = to_protocol(cpu.post_return);
  status_.costs.post_recv = to_protocol(cpu.post_receive);
  status_.costs.poll = to_protocol(cpu.poll);
  status_.costs.clock_read = to_protocol(clock_read_cost);
  publish_time();
}

void Clients::publish_cqes(std::function<std::uint64_t()> count) {
  if (cqe_counts_.size() < status_.cqes_written.size()) cqe_counts_.push_back(std::move(count));
}

void Clients::publish_time() {
  for (std::size_t card = 0; card < cqe_counts_.size(); ++card) {
    status_.cqes_written[card] = cqe_counts_[card]();
  }
  status_.now = to_protocol(scheduler_.now());
  published_.emit(scheduler_.now());
}

void Clients::answer() {
  publish_time();
  if (status_.timed != 0) status_.next_event = to_protocol(next_device_event());
  for (Client* client : clients_) client->send_reply();
}

// Two programs that both read their clocks in a loop would otherwise take turns at every read.
Time Clients::next_device_event() const {
  return scheduler_.next_event([this](const sim::Stage& stage) {
    return std::ranges::none_of(clients_,
                                [&](const Client* client) { return client->sleeper() == &stage; });
  });
}

}  // namespace hcasim::hosting
