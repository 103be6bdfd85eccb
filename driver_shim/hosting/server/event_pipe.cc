#include "driver_shim/hosting/server/event_pipe.h"

#include "sim/invariant.h"
#include "sim/scheduler.h"

namespace hcasim::hosting {

EventPipe::EventPipe(sim::Scheduler& scheduler, boost::asio::io_context& io, Descriptor writer,
                     Setup setup)
    : Stage{scheduler, Clock::continuous()},
      setup_{std::move(setup)},
      pipe_{io, std::move(writer), [this] { on_hang_up(); }} {}

void EventPipe::push(ConstBytes record) {
  invariant(record.size() == setup_.record_bytes, "a descriptor's records have one size");
  pending_.push_back({scheduler().now() + setup_.delay, {record.begin(), record.end()}});
  wake();
}

std::size_t EventPipe::take_back(const std::function<bool(ConstBytes record)>& matches) {
  // Counting from the end passes over the rest of a record that the program read only a part of.
  const std::vector<std::uint8_t> unread = pipe_.drain();
  for (ConstBytes rest = unread; rest.size() >= setup_.record_bytes;
       rest = rest.first(rest.size() - setup_.record_bytes)) {
    const ConstBytes record = rest.last(setup_.record_bytes);
    pending_.push_front({Time{0}, {record.begin(), record.end()}});
  }
  const std::size_t taken =
      std::erase_if(pending_, [&](const Pending& pending) { return matches(pending.record); });
  deliver();
  wake();
  return taken;
}

// Records still gather, so that take_back() can count them as unread.
void EventPipe::on_hang_up() {
  closed_ = true;
  std::exchange(setup_.on_hang_up, {})();  // which may destroy this
}

void EventPipe::tick(Time /*now*/) { deliver(); }

Time EventPipe::next_wake() const {
  return pending_.empty() || full_ || closed_ ? never : pending_.front().due;
}

void EventPipe::deliver() {
  while (next_wake() <= scheduler().now()) {
    setup_.before_delivery();
    if (pipe_.write(pending_.front().record)) {
      pending_.pop_front();
      continue;
    }
    full_ = true;
    pipe_.when_writable([this] {
      full_ = false;
      wake();
    });
  }
}

}  // namespace hcasim::hosting
