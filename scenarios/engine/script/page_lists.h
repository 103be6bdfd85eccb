#pragma once

#include <cstdint>
#include <map>

#include "driver_shim/verbs/context.h"
#include "sim/queue.h"

namespace hcasim::scenarios {

// The page lists of one QP's fast registrations. The card fetches a list only when it runs the
// request, so each is lent until that request is known to be complete, and is then used again.
class PageLists {
 public:
  verbs::PageList lend(verbs::Context& context, std::uint32_t pages, std::uint64_t request) {
    verbs::PageList list;
    if (const auto spare = spares_.lower_bound(pages); spare != spares_.end()) {
      list = spares_.extract(spare).mapped();
    } else {
      list = context.alloc_page_list(pages);
    }
    loans_.push({request, list});
    return list;
  }

  // Requests are numbered in order, and a completion also vouches for those before it.
  void on_completion(std::uint64_t request) {
    for (; !loans_.empty() && loans_.front().request <= request; loans_.pop()) {
      spares_.emplace(loans_.front().list.capacity, loans_.front().list);
    }
  }

 private:
  struct Loan {
    std::uint64_t request;
    verbs::PageList list;
  };

  sim::Queue<Loan> loans_;
  std::multimap<std::uint32_t, verbs::PageList> spares_;  // by capacity
};

}  // namespace hcasim::scenarios
