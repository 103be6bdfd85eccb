#include "driver_shim/hosting/server/open_device.h"

#include <sys/mman.h>

#include <array>

namespace hcasim::hosting {

OpenDevice::OpenDevice(boost::asio::io_context& io, Descriptor writer, Hooks hooks)
    : hooks_{std::move(hooks)}, pipe_{io, std::move(writer), hooks_.on_hang_up} {}

template <typename Call>
auto OpenDevice::while_open(Call call) -> decltype(call()) {
  if (state_ != State::open) return verbs::Errno::ebadf;
  ++calls_;
  auto outcome = call();
  --calls_;
  changed_.notify();
  return outcome;
}

verbs::Errno OpenDevice::open(const CharacterDevice& device, Caller& caller) {
  const verbs::Result<std::shared_ptr<DeviceFile>> file = device.open(caller, *this);
  if (file) file_ = *file;
  state_ = file ? State::open : State::released;
  return file.error();
}

verbs::Errno OpenDevice::write(Caller& caller, ConstBytes command) {
  return while_open([&] { return file_->write(caller, command); });
}

verbs::Result<Descriptor> OpenDevice::map(Caller& caller, std::uint64_t offset,
                                          std::uint64_t length, int protection) {
  const verbs::Result<BarWindow> window =
      while_open([&] { return file_->map(caller, offset, length, protection); });
  if (!window) return window.error();
  if (!window->show_clock) {
    mappings_.insert_or_assign(offset, Mapping{length, *window});
    return Descriptor{};
  }
  Descriptor page{::memfd_create("hcasim clock", MFD_CLOEXEC)};
  if (!page) return verbs::Errno::enfile;
  clock_pages_.emplace_back(page, window->show_clock);
  return page;
}

void OpenDevice::release() {
  if (state_ == State::open) {
    state_ = State::releasing;
    changed_.wait_for("calls on a closed file", [this] { return calls_ == 0; });
    mappings_.clear();
    clock_pages_.clear();
    file_->release();
    file_.reset();
    state_ = State::released;
    changed_.notify();
  }
  changed_.wait_for("a file's release", [this] { return state_ == State::released; });
}

std::optional<OpenDevice::Place> OpenDevice::place_of(std::uint64_t offset,
                                                      std::uint64_t size) const {
  const auto after = mappings_.upper_bound(offset);
  if (after == mappings_.begin()) return std::nullopt;
  const auto& [start, mapping] = *std::prev(after);
  if (size > mapping.length || offset - start > mapping.length - size) return std::nullopt;
  return Place{&mapping.window, mapping.window.offset + (offset - start)};
}

void OpenDevice::show_clocks() const {
  for (const ClockPage& clock : clock_pages_) clock.show(clock.page.bytes());
}

void OpenDevice::set_readable(bool readable) {
  if (readable == std::exchange(readable_, readable)) return;
  if (readable) {
    hooks_.before_readable();
    pipe_.write(std::array<std::uint8_t, 1>{});
  } else {
    pipe_.drain();
  }
}

}  // namespace hcasim::hosting
