#pragma once

#include <queue>
#include <vector>

#include "models/hca/queue_pair.h"
#include "sim/stage.h"

namespace hcasim::hca {

// Every QP's timer. An ACK timer is put back far more often than it expires, so doing that only
// changes the QP, and its booking here is corrected when it comes up.
class Deadlines {
 public:
  void set_consumer(sim::Stage& stage) { consumer_ = &stage; }

  // `never` stops the timer.
  void set(QueuePair& qp, Time deadline);

  // No timer expires before this.
  Time first() const { return bookings_.empty() ? never : bookings_.top().time; }
  // Stops a timer that has expired, and returns its QP. Null if there is none.
  QueuePair* take_expired(Time now);

 private:
  struct Booking {
    Time time;
    QueuePair* qp;
    bool operator>(const Booking& other) const {
      return time != other.time ? time > other.time : qp->qpn > other.qp->qpn;
    }
  };

  std::priority_queue<Booking, std::vector<Booking>, std::greater<>> bookings_;
  sim::Stage* consumer_ = nullptr;
};

}  // namespace hcasim::hca
