#include "driver_shim/mellanox/mappings.h"

#include "models/host/pages.h"

namespace hcasim::mellanox {

Result<Mapping> Mapper::map(host::AddressSpace& memory, host::VirtualAddress address,
                            std::uint64_t length, std::uint64_t iova, host::Pin use) {
  const auto host_pages = memory.pin(address, length, use);
  if (!host_pages) return Errno::efault;
  const verbs::PageLayout layout = verbs::with_largest_pages(*host_pages, iova);
  Mapping mapping{&memory, address, length, std::nullopt, layout.log_page_size};
  const Result<MttRun> run = mtts_.allocate(layout.pages);
  if (!run) {
    unmap(mapping);
    return run.error();
  }
  mapping.mtts = *run;
  return mapping;
}

Result<QueueMemory> Mapper::map(host::AddressSpace& memory, const QueuePlace& place) {
  const bool has_record = place.record_bytes != 0;
  if (host::offset_in_page(place.buffer) != 0 ||
      (has_record && raw(place.record) % place.record_bytes != 0)) {
    return Errno::einval;
  }
  const Result<Mapping> buffer = map(memory, place.buffer, place.bytes, 0, place.use);
  if (!buffer) return buffer.error();
  if (!has_record) return QueueMemory{*buffer};

  const auto page = memory.pin(place.record, place.record_bytes, host::Pin::read_only);
  if (!page) {
    unmap(*buffer);
    return Errno::efault;
  }
  return QueueMemory{*buffer,
                     {&memory, place.record, place.record_bytes},
                     page->front() + host::offset_in_page(place.record)};
}

void Mapper::unmap(const Mapping& mapping) {
  if (mapping.mtts) mtts_.free(*mapping.mtts);
  if (mapping.memory != nullptr) mapping.memory->unpin(mapping.address, mapping.pinned_bytes);
}

void Mapper::unmap(const QueueMemory& queue) {
  unmap(queue.buffer);
  unmap(queue.record);
}

}  // namespace hcasim::mellanox
