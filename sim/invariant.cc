#include "sim/invariant.h"

#include <stdexcept>
#include <string>

namespace hcasim {

void broken_invariant(const char* what) {
  throw std::logic_error{std::string{"internal error: expected that "} + what};
}

}  // namespace hcasim
