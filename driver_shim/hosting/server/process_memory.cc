#include "driver_shim/hosting/server/process_memory.h"

#include <sys/uio.h>

#include <array>
#include <bit>

#include "models/host/pages.h"

namespace hcasim::hosting {
namespace {

iovec remote_range(host::VirtualAddress address, std::size_t length) {
  return {std::bit_cast<void*>(raw(address)), length};
}

}  // namespace

bool ProcessMemory::read(host::VirtualAddress address, Bytes into) const {
  if (into.empty()) return true;
  const iovec local{into.data(), into.size()};
  const iovec remote = remote_range(address, into.size());
  const ssize_t done = mem_ ? ::preadv(mem_.get(), &local, 1, static_cast<off_t>(raw(address)))
                            : ::process_vm_readv(pid_, &local, 1, &remote, 1, 0);
  return done == std::ssize(into);
}

// The kernel copies the pieces of a vector in turn, but the bytes of one piece in any order.
bool ProcessMemory::write(host::VirtualAddress address, ConstBytes from) const {
  if (from.empty()) return true;
  auto* const bytes = const_cast<std::uint8_t*>(from.data());  // iovec has no const
  const std::size_t last = from.size() - 1;
  const std::array local{iovec{bytes, last}, iovec{bytes + last, 1}};
  const std::array remote{remote_range(address, last), remote_range(address + last, 1)};
  const ssize_t done =
      mem_ ? ::pwritev(mem_.get(), local.data(), 2, static_cast<off_t>(raw(address)))
           : ::process_vm_writev(pid_, local.data(), 2, remote.data(), 2, 0);
  return done == std::ssize(from);
}

bool ProcessMemory::allows(host::VirtualAddress address, std::uint64_t length,
                           host::Pin use) const {
  if (map_.is_known()) return map_.allows(address, length, use);
  // Protection cannot be learnt, but holes can.
  const host::VirtualAddress end = address + length;
  if (end < address) return false;
  std::uint8_t byte = 0;
  for (; address < end; address = address + (host::page_size - host::offset_in_page(address))) {
    if (!read(address, {&byte, 1})) return false;
  }
  return true;
}

}  // namespace hcasim::hosting
