#include "driver_shim/hosting/uverbs/card.h"

#include <fcntl.h>

namespace hcasim::hosting::uverbs {

Errno Card::admit(Verb verb) {
  const std::uint64_t of_this_verb = ++calls_[verb];
  ++all_calls_;
  for (const VerbFault& fault : node.verb_faults) {
    const bool strikes =
        fault.verb ? fault.verb == verb && fault.nth == of_this_verb : fault.nth == all_calls_;
    if (!strikes) continue;
    if (fault.on_strike) fault.on_strike();
    return fault.error;
  }
  return Errno::ok;
}

Result<verbs::Xrcd> Card::open_xrcd(verbs::ContextId context, const Inode& inode,
                                    std::uint32_t flags) {
  const auto shared = domains_.find(inode);
  if (shared == domains_.end()) {
    if ((flags & O_CREAT) == 0) return Errno::eagain;
    Result<verbs::Xrcd> domain = node.driver->alloc_xrcd(context);
    if (domain) domains_.emplace(inode, SharedDomain{*domain});
    return domain;
  }
  if ((flags & O_EXCL) != 0) return Errno::einval;
  const Errno opened = node.driver->open_xrcd(context, shared->second.domain);
  if (opened != Errno::ok) return opened;
  ++shared->second.handles;
  return shared->second.domain;
}

void Card::closed_xrcd(const Inode& inode) {
  if (--domains_.at(inode).handles == 0) domains_.erase(inode);
}

}  // namespace hcasim::hosting::uverbs
