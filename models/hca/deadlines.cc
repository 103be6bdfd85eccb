#include "models/hca/deadlines.h"

namespace hcasim::hca {

void Deadlines::set(QueuePair& qp, Time deadline) {
  qp.deadline = deadline;
  if (deadline >= qp.deadline_booked) return;
  qp.deadline_booked = deadline;
  bookings_.push({deadline, &qp});
  consumer_->wake();
}

QueuePair* Deadlines::take_expired(Time now) {
  while (first() <= now) {
    const Booking booking = bookings_.top();
    bookings_.pop();
    QueuePair& qp = *booking.qp;
    if (booking.time != qp.deadline_booked) continue;  // an earlier booking replaced it
    qp.deadline_booked = never;
    if (qp.deadline <= now) {
      qp.deadline = never;
      return &qp;
    }
    set(qp, qp.deadline);
  }
  return nullptr;
}

}  // namespace hcasim::hca
