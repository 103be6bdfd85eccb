#include "scenarios/engine/iser/transfers.h"

#include <algorithm>

namespace hcasim::scenarios::iser {
namespace {

// A fast registration, the read, and perhaps a local invalidate.
constexpr std::uint32_t registered_read_requests = 3;

bool registers_sinks(const verbs::DeviceAttributes& device) {
  return device.transport == verbs::Transport::iwarp;
}

}  // namespace

Transfers::Transfers(verbs::Context& context, const IserSettings& settings, std::uint32_t commands)
    : context_{context}, sink_invalidation_{settings.sink_invalidation} {
  if (!registers_sinks(context.attributes()) || settings.operation == IoOperation::read) return;
  const std::uint32_t pages = divide_up(settings.io_size, host::page_size);
  for (std::uint32_t i = 0; i < commands; ++i) {
    sinks_.push_back({context.alloc_fast_region(pages), context.alloc_page_list(pages)});
  }
}

std::uint32_t Transfers::max_requests(const verbs::DeviceAttributes& device,
                                      const IserSettings& settings) {
  const std::uint32_t pages = divide_up(settings.io_size, host::page_size);
  if (registers_sinks(device)) {
    return std::max(divide_up(pages, device.max_sge), registered_read_requests);
  }
  return divide_up(pages, std::min(device.max_sge, device.max_sge_rd));
}

void Transfers::add_write(const DataRange& data, const Advertisement& remote, Chain& chain) const {
  add_by_pages(hca::Opcode::rdma_write, data, remote, chain);
}

void Transfers::add_read(std::uint32_t command, const DataRange& data, const Advertisement& remote,
                         Chain& chain) {
  if (sinks_.empty()) {
    add_by_pages(hca::Opcode::rdma_read, data, remote, chain);
  } else {
    add_registered_read(sinks_[command], data, remote, chain);
  }
}

void Transfers::add_by_pages(hca::Opcode opcode, const DataRange& data, const Advertisement& remote,
                             Chain& chain) const {
  const verbs::DeviceAttributes& device = context_.attributes();
  const std::uint32_t max_sges =
      opcode == hca::Opcode::rdma_read ? device.max_sge_rd : device.max_sge;
  for (DataRange rest = data; rest.length > 0;) {
    verbs::SendRequest& request = chain.add(opcode);
    request.remote = {remote.address + (data.length - rest.length), remote.stag};
    rest = gather(request.local, rest, device.local_dma_lkey, max_sges);
  }
}

void Transfers::add_registered_read(Sink& sink, const DataRange& data, const Advertisement& remote,
                                    Chain& chain) {
  constexpr hca::Access rights = hca::Access::local_write | hca::Access::remote_write;
  sink.key = hca::with_next_tag(sink.key);
  chain.add(hca::Opcode::fast_reg).fast_reg =
      require(context_.map_pages(sink.pages, data.address, data.length, sink.key, rights),
              "map a read's sink");

  verbs::SendRequest& read = chain.add(hca::Opcode::rdma_read);
  read.remote = {remote.address, remote.stag};
  read.local.push_back({raw(data.address), data.length, sink.key});
  read.invalidate_sink = sink_invalidation_ == SinkInvalidation::read_with_inv;
  if (read.invalidate_sink) return;

  // Without the fence, the key would die before the response arrived.
  verbs::SendRequest& invalidate = chain.add(hca::Opcode::local_inv);
  invalidate.invalidate = sink.key;
  invalidate.fence = true;
}

}  // namespace hcasim::scenarios::iser
