#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "driver_shim/cm/manager.h"
#include "driver_shim/hosting/devices.h"
#include "driver_shim/hosting/plain_bytes.h"
#include "tests/support/bench.h"

namespace hcasim::test {

struct RecordedEvents final : hosting::EventDescriptor {
  void push(ConstBytes record) override { unread.emplace_back(record.begin(), record.end()); }
  std::size_t take_back(const std::function<bool(ConstBytes)>& matches) override {
    return std::erase_if(unread, matches);
  }

  std::deque<ByteVector> unread;
};

// A program that shows the kernel one page, and the card the memory of its host's simulated
// software.
struct OnePageProcess final : hosting::Process {
  static constexpr std::uint64_t page_address = 0x7000;

  pid_t pid() const override { return 1; }
  verbs::Errno copy_in(host::VirtualAddress from, Bytes into) override;
  verbs::Errno copy_out(host::VirtualAddress to, ConstBytes from) override;
  host::AddressSpace& address_space(host::Host& host) override { return host.address_space(); }

  std::array<std::uint8_t, 4096> page{};
};

// A program with one device file open. It stands in for the server too.
class Program final : public hosting::Caller, public hosting::FileServices {
 public:
  static constexpr std::uint64_t reply_at = OnePageProcess::page_address;

  explicit Program(const hosting::CharacterDevice& device);

  // Writes the structures one after another, as one command.
  template <typename... Parts>
  verbs::Errno write(const Parts&... parts) {
    ByteVector command;
    (std::ranges::copy(hosting::bytes_of(parts), std::back_inserter(command)), ...);
    return file->write(*this, command);
  }

  template <typename Reply>
  Reply reply() const {
    return hosting::from_bytes<Reply>(memory->page);
  }

  const std::shared_ptr<hosting::Process>& process() const override { return process_; }
  verbs::Result<std::shared_ptr<hosting::EventDescriptor>> install(
      std::size_t record_bytes, host::VirtualAddress number_at) override;
  verbs::Result<hosting::OpenFile> named_file() override;
  void set_readable(bool now_readable) override { readable = now_readable; }
  void announce_listener() override { listens = true; }

  std::shared_ptr<OnePageProcess> memory = std::make_shared<OnePageProcess>();
  std::shared_ptr<hosting::DeviceFile> file;
  std::vector<std::shared_ptr<RecordedEvents>> descriptors;
  std::optional<hosting::OpenFile> named;  // by the next command
  bool readable = false;
  bool listens = false;

 private:
  std::shared_ptr<hosting::Process> process_ = memory;
};

// The bench's nodes as the two cards of one machine.
class Machine : public Bench {
 public:
  static constexpr std::uint32_t first_address = 0x7f00'0001;
  static constexpr std::uint32_t second_address = 0x7f00'0002;

  // The faults are the first card's.
  explicit Machine(const std::vector<hosting::VerbFault>& faults = {});
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  // For a thread.
  Program& open(std::string_view device);

  std::filesystem::path sysfs;

 private:
  std::unique_ptr<cm::Manager> first_cm_;
  std::unique_ptr<cm::Manager> second_cm_;
  std::vector<hosting::CharacterDevice> devices_;
  std::deque<Program> programs_;
};

}  // namespace hcasim::test
