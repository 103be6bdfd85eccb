#pragma once

#include "driver_shim/checker/key_shadow.h"
#include "driver_shim/checker/shadow.h"

namespace hcasim::checker {

// What the rules that fit every family may consult, and where they report.
struct Court {
  Reporter& reporter;
  const Inspector& inspector;
  Shadow& shadow;
  const KeyShadow& keys;
  const verbs::DeviceAttributes& card;
  Time now;
};

}  // namespace hcasim::checker
