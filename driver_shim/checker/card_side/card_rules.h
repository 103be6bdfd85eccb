#pragma once

#include <memory>
#include <string>

namespace hcasim::hca {
class Engine;
}
namespace hcasim::sim {
struct Simulation;
}

namespace hcasim::checker {

class Checker;

// The rules for a ConnectX-3 whose software cannot be observed, such as a guest's kernel. They go
// by the QPs' contexts, the doorbells, and the bytes in the rings.
class CardRules {
 public:
  // Make it before the card has a QP. The card must not run once it is gone.
  CardRules(Checker& checker, const sim::Simulation& simulation, std::string node,
            hca::Engine& engine);
  CardRules(const CardRules&) = delete;
  CardRules& operator=(const CardRules&) = delete;
  ~CardRules();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::checker
