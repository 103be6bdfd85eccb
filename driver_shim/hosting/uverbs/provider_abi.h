#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "driver_shim/hosting/device_file.h"
#include "driver_shim/hosting/plain_bytes.h"
#include "driver_shim/verbs/driver.h"

namespace hcasim::hosting::uverbs {

using verbs::Errno;
using verbs::Result;

using Regions = std::map<verbs::Key, verbs::RegionSpec>;

// The bytes that follow a command and its reply, which only the provider and its driver understand.
struct ProviderData {
  ConstBytes request;
  std::size_t reply_room = 0;
  std::vector<std::uint8_t> reply;
  const Regions* regions = nullptr;  // of the same file

  // For a provider that names a queue's memory by its key.
  Result<verbs::RegionSpec> region(verbs::Key key) const {
    const auto found = regions->find(key);
    if (found == regions->end()) return Errno::einval;
    return found->second;
  }

  template <typename Request>
  Result<Request> read() const {
    if (request.size() < sizeof(Request)) return Errno::efault;
    return from_bytes<Request>(request);
  }

  // Writes as much as the provider has room for.
  template <typename Reply>
  void answer(const Reply& value) {
    const ConstBytes bytes = bytes_of(value).first(std::min(sizeof value, reply_room));
    reply.assign(bytes.begin(), bytes.end());
  }
};

struct QpCapacity {
  std::uint32_t send_requests = 0;
  std::uint32_t receive_requests = 0;
  std::uint32_t send_sges = 0;
  std::uint32_t receive_sges = 0;
  std::uint32_t inline_bytes = 0;
};

// What a family's driver and provider have agreed between themselves, for one open file.
//
// A `shape` call comes before the driver makes a queue: it fills in where the provider has put the
// queue and how it is laid out, and rounds any capacity to what that layout holds. A `describe`
// call comes after, and tells the provider what it must know.
class ProviderAbi {
 public:
  virtual ~ProviderAbi() = default;

  virtual void describe(const verbs::ContextInfo& context, ProviderData& data) = 0;
  virtual void describe(const verbs::DeviceAttributes& device, ProviderData& data) = 0;
  virtual void describe(verbs::Pd pd, ProviderData& data) = 0;
  virtual void describe(verbs::Cqn cqn, const verbs::CqSpec& spec, ProviderData& data) = 0;
  virtual void describe(verbs::Srqn srqn, ProviderData& data) = 0;
  virtual void describe_qp(verbs::Qpn /*qpn*/, const verbs::QpSpec& /*spec*/,
                           ProviderData& /*data*/) {}

  // True if a registration only announces the memory of a queue to come. It then gets no key.
  virtual Result<bool> announces_queue(const verbs::RegionSpec& /*spec*/,
                                       const ProviderData& /*data*/) {
    return false;
  }
  // Such a registration has been undone.
  virtual void withdraw_queue(host::VirtualAddress /*address*/) {}

  virtual Errno shape(verbs::CqSpec& spec, std::uint32_t capacity, const ProviderData& data) = 0;
  // Sets only the entries and the buffer.
  virtual Errno reshape(verbs::CqSpec& spec, std::uint32_t capacity, const ProviderData& data) = 0;
  virtual Errno shape(verbs::SrqSpec& spec, verbs::SrqAttributes& capacity,
                      const ProviderData& data) = 0;
  virtual Errno shape(verbs::QpSpec& spec, QpCapacity& capacity, const ProviderData& data) = 0;

  // How much of the provider's memory a queue has, from its buffer on. Zero stands for its rings.
  virtual std::uint64_t extent(const verbs::CqSpec& /*spec*/) const { return 0; }
  virtual std::uint64_t extent(const verbs::QpSpec& /*spec*/) const { return 0; }
  // A CQ's or a QP's second doorbell record, if the request that makes it names one.
  virtual std::optional<host::VirtualAddress> arm_record(const ProviderData& /*data*/) const {
    return std::nullopt;
  }
  virtual std::optional<host::VirtualAddress> send_record(const ProviderData& /*data*/) const {
    return std::nullopt;
  }

  // After an extended modify_qp has succeeded.
  virtual Errno finish_modify(verbs::Qpn /*qpn*/, const ProviderData& /*data*/) {
    return Errno::ok;
  }

  virtual verbs::CqModeration max_moderation() const = 0;
  // Leaves out the host.
  virtual Result<BarWindow> map(const verbs::ContextInfo& context, std::uint64_t offset,
                                std::uint64_t length, int protection) = 0;
};

// What libibverbs chooses a provider by, and how to speak to that provider.
struct Family {
  std::string_view name;  // with which its devices' names begin
  std::uint32_t abi_version = 0;
  std::uint16_t pci_vendor = 0;
  std::uint32_t pci_class = 0;
  std::unique_ptr<ProviderAbi> (*make_abi)(verbs::Driver& driver) = nullptr;
};

}  // namespace hcasim::hosting::uverbs
