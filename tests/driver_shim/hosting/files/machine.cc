#include "tests/driver_shim/hosting/files/machine.h"

#include <cstdlib>

namespace hcasim::test {
namespace {

std::optional<Bytes> within(OnePageProcess& process, host::VirtualAddress address,
                            std::size_t length) {
  const std::uint64_t offset = raw(address) - OnePageProcess::page_address;
  if (offset > process.page.size() || length > process.page.size() - offset) return std::nullopt;
  return Bytes{process.page}.subspan(offset, length);
}

std::filesystem::path fresh_folder() {
  std::string name = std::filesystem::temp_directory_path() / "hcasim-sysfs-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error{"cannot make " + name};
  return name;
}

}  // namespace

verbs::Errno OnePageProcess::copy_in(host::VirtualAddress from, Bytes into) {
  const std::optional<Bytes> source = within(*this, from, into.size());
  if (source) std::ranges::copy(*source, into.begin());
  return source ? verbs::Errno::ok : verbs::Errno::efault;
}

verbs::Errno OnePageProcess::copy_out(host::VirtualAddress to, ConstBytes from) {
  const std::optional<Bytes> target = within(*this, to, from.size());
  if (target) std::ranges::copy(from, target->begin());
  return target ? verbs::Errno::ok : verbs::Errno::efault;
}

Program::Program(const hosting::CharacterDevice& device) {
  file = require(device.open(*this, *this), "open " + device.name);
}

verbs::Result<std::shared_ptr<hosting::EventDescriptor>> Program::install(
    std::size_t /*record_bytes*/, host::VirtualAddress /*number_at*/) {
  return {descriptors.emplace_back(std::make_shared<RecordedEvents>())};
}

verbs::Result<hosting::OpenFile> Program::named_file() {
  if (!named) return verbs::Errno::ebadf;
  return *named;
}

Machine::Machine(const std::vector<hosting::VerbFault>& faults) : sysfs{fresh_folder()} {
  run([this] {
    first_cm_ = cm::make_manager(simulation, *a.device);
    second_cm_ = cm::make_manager(simulation, *b.device);
  });
  devices_ = hosting::make_devices(
      simulation, sysfs,
      {{"mlx4_0", first_address, &a.host, &a.device->driver(), first_cm_.get(), faults},
       {"mlx4_1", second_address, &b.host, &b.device->driver(), second_cm_.get()}});
}

Machine::~Machine() {
  std::error_code ignored;
  std::filesystem::remove_all(sysfs, ignored);
}

Program& Machine::open(std::string_view device) {
  return programs_.emplace_back(
      *std::ranges::find(devices_, device, &hosting::CharacterDevice::name));
}

}  // namespace hcasim::test
