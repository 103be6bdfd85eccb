#pragma once

#include <systemc>

namespace hcasim::embed {

// Any process may raise or clear it, while the signal has a single writer.
class InterruptLine : public sc_core::sc_module {
 public:
  sc_core::sc_out<bool> level{"level"};

  explicit InterruptLine(const sc_core::sc_module_name& name) : sc_module{name} {
    SC_HAS_PROCESS(InterruptLine);
    SC_METHOD(drive);
    sensitive << changed_;
  }

  void raise() {
    pending_ = true;
    changed_.notify(sc_core::SC_ZERO_TIME);
  }

  void clear() {
    pending_ = false;
    must_fall_ = true;
    changed_.notify(sc_core::SC_ZERO_TIME);
  }

 private:
  // An interrupt at the instant of a clear still makes an edge, a delta cycle later.
  void drive() {
    level.write(pending_ && !must_fall_);
    if (pending_ && must_fall_) changed_.notify(sc_core::SC_ZERO_TIME);
    must_fall_ = false;
  }

  sc_core::sc_event changed_;
  bool pending_ = false;
  bool must_fall_ = false;
};

}  // namespace hcasim::embed
