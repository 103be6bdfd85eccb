#include "driver_shim/hosting/server/hosted_process.h"

#include "driver_shim/hosting/server/pipe.h"
#include "models/host/host.h"

namespace hcasim::hosting {

verbs::Errno HostedProcess::copy_in(host::VirtualAddress from, Bytes into) {
  const bool copied =
      memory_.allows(from, into.size(), host::Pin::read_only) && memory_.read(from, into);
  return copied ? verbs::Errno::ok : verbs::Errno::efault;
}

verbs::Errno HostedProcess::copy_out(host::VirtualAddress to, ConstBytes from) {
  const bool copied =
      memory_.allows(to, from.size(), host::Pin::writable) && memory_.write(to, from);
  return copied ? verbs::Errno::ok : verbs::Errno::efault;
}

host::AddressSpace& HostedProcess::address_space(host::Host& host) {
  Iommu& iommu = iommus_.try_emplace(&host, host.memory()).first->second;
  return domains_.try_emplace(&host, iommu, memory_, [this] { on_news(); }).first->second;
}

const ObservedMemory* HostedProcess::observed_memory(host::Host& host) {
  address_space(host);
  return &views_.try_emplace(&host, memory_, &domains_.at(&host)).first->second;
}

Descriptor HostedProcess::lease_memory() {
  if (lease_) return {};
  verbs::Result<Pipe::Ends> ends = Pipe::make();
  if (!ends) return {};
  lease_ = std::move(ends->writer);
  return std::move(ends->reader);
}

void HostedProcess::on_news() {
  ++news_;
  news_signal_.notify();
}

}  // namespace hcasim::hosting
