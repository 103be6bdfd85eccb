#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "driver_shim/hosting/device_file.h"
#include "driver_shim/hosting/server/pipe.h"
#include "driver_shim/hosting/server/shared_page.h"
#include "sim/thread.h"

namespace hcasim::hosting {

// A device that a program has open: its DeviceFile, the pipe that stands for it, and its mappings.
// All that reaches the DeviceFile needs a sim::Thread.
class OpenDevice final : private FileServices {
 public:
  struct Hooks {
    std::function<void()> before_readable;
    std::function<void()> on_listen;
    std::function<void()> on_hang_up;
  };

  OpenDevice(boost::asio::io_context& io, Descriptor writer, Hooks hooks);

  const Pipe& pipe() const { return pipe_; }
  const std::shared_ptr<DeviceFile>& file() const { return file_; }

  verbs::Errno open(const CharacterDevice& device, Caller& caller);
  verbs::Errno write(Caller& caller, ConstBytes command);
  // Gives a file to map if the page is plain memory, and no descriptor if stores must be captured.
  verbs::Result<Descriptor> map(Caller& caller, std::uint64_t offset, std::uint64_t length,
                                int protection);
  // Waits for the calls in progress. Any number of threads may ask, and all return once it is done.
  void release();

  // Where these bytes of the file lie on the card, if they are mapped.
  struct Place {
    const BarWindow* window;
    std::uint64_t bar_offset;
  };
  std::optional<Place> place_of(std::uint64_t offset, std::uint64_t size) const;
  void show_clocks() const;

 private:
  enum class State : std::uint8_t { opening, open, releasing, released };

  struct Mapping {
    std::uint64_t length;
    BarWindow window;
  };

  struct ClockPage {
    ClockPage(const Descriptor& file, std::function<void(Bytes)> shower)
        : page{file}, show{std::move(shower)} {}

    SharedPage page;
    std::function<void(Bytes)> show;
  };

  template <typename Call>
  auto while_open(Call call) -> decltype(call());

  void set_readable(bool readable) override;
  void announce_listener() override { hooks_.on_listen(); }

  Hooks hooks_;
  Pipe pipe_;
  bool readable_ = false;
  State state_ = State::opening;
  std::uint32_t calls_ = 0;
  sim::Signal changed_;
  std::shared_ptr<DeviceFile> file_;
  std::map<std::uint64_t, Mapping> mappings_;  // by offset in the file
  std::list<ClockPage> clock_pages_;
};

}  // namespace hcasim::hosting
