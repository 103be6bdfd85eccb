#include "scenarios/engine/iser/buffers.h"

#include <fmt/format.h>

#include <array>

#include "scenarios/engine/iser/pdu.h"
#include "scenarios/engine/pattern.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios::iser {
namespace {

constexpr std::uint64_t cache_line_bytes = 64;
using Page = std::array<std::uint8_t, host::page_size>;

// The memory is contiguous on the bus.
void verify(host::Memory& memory, host::BusAddress address, std::uint32_t length,
            std::uint64_t position) {
  Page page;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled before it is read
  for (std::uint32_t done = 0; done < length; done += host::page_size) {
    const Bytes data = Bytes{page}.first(std::min(length - done, host::page_size));
    memory.read(address + done, data);
    if (const std::optional<std::size_t> index = find_mismatch(data, position + done)) {
      const std::uint64_t wrong = position + done + *index;
      throw Failure{
          fmt::format("byte {} of block {} arrived as {:#04x}, which is not what was sent",
                      wrong % block_bytes, wrong / block_bytes, data[*index])};
    }
  }
}

}  // namespace

PduBuffers::PduBuffers(verbs::Context& context, std::uint32_t count, std::uint32_t bytes)
    : memory_{context.host().memory()},
      lkey_{context.attributes().local_dma_lkey},
      bytes_{bytes},
      stride_{round_up<std::uint64_t>(bytes, cache_line_bytes)},
      base_{memory_.allocate(count * stride_)} {}

verbs::Sge PduBuffers::write(std::uint32_t index, ConstBytes pdu) {
  invariant(pdu.size() <= bytes_, "a PDU fits its buffer");
  memory_.write(address(index), pdu);
  return {raw(address(index)), static_cast<std::uint32_t>(pdu.size()), lkey_};
}

void PduBuffers::verify_data(std::uint32_t index, std::uint32_t length,
                             std::uint64_t position) const {
  verify(memory_, address(index) + headers_bytes, length, position);
}

DataRange gather(verbs::SgeList& list, DataRange data, hca::Key dma_lkey, std::size_t limit) {
  while (data.length > 0 && list.size() < limit) {
    const DataRange segment = data.first_segment();
    list.push_back({raw(segment.bus_address()), segment.length, dma_lkey});
    data = data.after(segment.length);
  }
  return data;
}

void fill_from_disk(host::Host& host, DataRange data) {
  Page page;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled before it is read
  while (data.length > 0) {
    const DataRange segment = data.first_segment();
    const Bytes bytes = Bytes{page}.first(segment.length);
    fill_pattern(bytes, segment.position);
    host.memory().write(segment.bus_address(), bytes);
    data = data.after(segment.length);
  }
}

void verify_against_disk(host::Host& host, DataRange data) {
  while (data.length > 0) {
    const DataRange segment = data.first_segment();
    verify(host.memory(), segment.bus_address(), segment.length, segment.position);
    data = data.after(segment.length);
  }
}

}  // namespace hcasim::scenarios::iser
