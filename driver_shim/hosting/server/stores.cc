#include "driver_shim/hosting/server/stores.h"

#include <cstring>

#include "driver_shim/hosting/protocol.h"
#include "models/host/host.h"

namespace hcasim::hosting {
namespace {

constexpr std::uint32_t combining_line_bytes = 64;

// What the processor sends as one write: a store, or a run of them to write-combining memory.
class StoreBurst {
 public:
  void add(const OpenDevice::Place& place, ConstBytes bytes) {
    if (!continues_at(place) || write_.size + bytes.size() > host::MmioWrite::capacity) {
      const BarWindow window = *place.window;  // the mapping may go while this thread sleeps
      flush();
      host_ = window.host;
      combining_ = window.write_combining;
      write_.bar = window.bar;
      write_.offset = place.bar_offset;
    }
    std::ranges::copy(bytes, write_.bytes.begin() + write_.size);
    write_.size += static_cast<std::uint32_t>(bytes.size());
  }

  void flush() {
    if (write_.size == 0) return;
    const host::CpuCosts& cpu = host_->cpu();
    sim::sleep_for(combining_ ? cpu.blueflame_chunk * divide_up(write_.size, combining_line_bytes)
                              : cpu.doorbell);
    host_->pcie().mmio_write(write_.bar, write_.offset, write_.data());
    write_.size = 0;
  }

 private:
  bool continues_at(const OpenDevice::Place& place) const {
    return combining_ && place.window->host == host_ && place.window->bar == write_.bar &&
           place.bar_offset == write_.offset + write_.size;
  }

  host::Host* host_ = nullptr;
  bool combining_ = false;
  host::MmioWrite write_;
};

}  // namespace

verbs::Errno forward_stores(const FileTable& files, ConstBytes stores) {
  protocol::Store store;
  if (stores.size() % sizeof store != 0) return verbs::Errno::einval;
  verbs::Errno outcome = verbs::Errno::ok;
  StoreBurst burst;
  for (; !stores.empty(); stores = stores.subspan(sizeof store)) {
    std::memcpy(&store, stores.data(), sizeof store);
    const auto file = files.device({store.file.device, store.file.inode});
    const auto place = file ? file->place_of(store.offset, store.size) : std::nullopt;
    if (place && store.size <= sizeof store.value) {
      burst.add(*place, {reinterpret_cast<const std::uint8_t*>(&store.value), store.size});
    } else {
      outcome = verbs::Errno::efault;
    }
  }
  burst.flush();
  return outcome;
}

}  // namespace hcasim::hosting
