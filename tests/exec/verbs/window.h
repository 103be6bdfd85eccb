// A memory window of either type.
#pragma once

#include "tests/exec/verbs/endpoint.h"

namespace hcasim::test {

class Window {
 public:
  Window(const Host& host, ibv_mw_type type, ibv_pd* pd = nullptr)
      : window_{own(ibv_alloc_mw(pd != nullptr ? pd : host.pd(), type))} {
    constexpr unsigned type_2 = IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B;
    const unsigned claim = type == IBV_MW_TYPE_2 ? type_2 : unsigned{IBV_DEVICE_MEM_WINDOW};
    REQUIRE((host.card.limits.device_cap_flags & claim) != 0);
  }

  // Binds under the next key, to the host's main region unless another is given.
  Remote bind(Endpoint& through, const Slice& slice, unsigned access, ibv_mr* region = nullptr) {
    const WrId id = post_bind(through, slice, access, region, IBV_SEND_SIGNALED);
    through.sent(id, IBV_WC_BIND_MW);
    return {slice, (access & IBV_ACCESS_ZERO_BASED) != 0 ? 0 : slice.address(), window_->rkey};
  }

  // Asks for no completion, since an error must bring one anyway.
  void cannot_bind(Endpoint& through, const Slice& slice, unsigned access) {
    through.send_ended(post_bind(through, slice, access, nullptr, 0), {IBV_WC_MW_BIND_ERR});
    through.await_state(IBV_QPS_ERR);
  }

  void invalidate(Endpoint& through) {
    through.sent(through.post(request::local_invalidate(window_->rkey)), IBV_WC_LOCAL_INV);
  }

 private:
  WrId post_bind(Endpoint& through, const Slice& slice, unsigned access, ibv_mr* region,
                 unsigned flags) {
    const ibv_mw_bind_info range{region != nullptr ? region : through.host.region(),
                                 slice.address(), slice.length(), access};
    if (window_->type == IBV_MW_TYPE_1) {
      ibv_mw_bind bind{Endpoint::next_id(), flags, range};
      REQUIRE(ibv_bind_mw(through.qp(), window_.get(), &bind) == 0);
      return bind.wr_id;
    }
    window_->rkey = ibv_inc_rkey(window_->rkey);
    Request request{IBV_WR_BIND_MW, {}};
    request.wr.bind_mw = {window_.get(), window_->rkey, range};
    return through.post(request.flags(flags));
  }

  Owned<ibv_mw> window_;
};

}  // namespace hcasim::test
