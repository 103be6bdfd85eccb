#pragma once

#include <map>
#include <utility>

#include "driver_shim/hosting/node.h"
#include "driver_shim/hosting/tap/context.h"
#include "driver_shim/hosting/uverbs/provider_abi.h"
#include "driver_shim/verbs/mutex.h"

namespace hcasim::hosting::uverbs {

// What all the open files of one card share.
class Card {
 public:
  Card(HostedNode hosted, const Family& its_family) : node{std::move(hosted)}, family{its_family} {}

  // Counts a call, and gives the error of any fault that strikes it.
  Errno admit(Verb verb);

  // Programs share an XRC domain by opening it with the same file. `flags` are open()'s.
  Result<verbs::Xrcd> open_xrcd(verbs::ContextId context, const Inode& inode, std::uint32_t flags);
  // The driver has let go of a domain that was opened so.
  void closed_xrcd(const Inode& inode);

  const HostedNode node;
  const Family& family;
  // Held through each call, so that no handle goes while another thread uses it.
  verbs::Mutex mutex;
  tap::QpOwners qp_owners;

 private:
  struct SharedDomain {
    verbs::Xrcd domain;
    std::uint32_t handles = 1;
  };

  std::map<Inode, SharedDomain> domains_;
  std::map<Verb, std::uint64_t> calls_;
  std::uint64_t all_calls_ = 0;
};

}  // namespace hcasim::hosting::uverbs
