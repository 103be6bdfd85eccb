#include "driver_shim/checker/i40iw/inspector.h"
#include "driver_shim/checker/inspector.h"
#include "driver_shim/checker/mlx4/inspector.h"
#include "driver_shim/checker/mthca/inspector.h"
#include "sim/invariant.h"

namespace hcasim::checker {
namespace {

class NoCard final : public Reporter, public Ledger {
 public:
  void report(Breach /*breach*/) override {}
  const sim::Queue<Outstanding>& outstanding(QueueId /*queue*/) const override { return none_; }
  hca::QpState state_of(hca::Qpn /*qpn*/) const override { return hca::QpState::reset; }

 private:
  sim::Queue<Outstanding> none_;
};

}  // namespace

std::unique_ptr<Inspector> make_inspector(presets::Family family,
                                          const Surroundings& surroundings) {
  switch (family) {
    case presets::Family::mlx4: return mlx4::inspection::make_inspector(surroundings);

    case presets::Family::tavor:
      return mthca::inspection::make_inspector(mthca::Chip::tavor, surroundings);
    case presets::Family::arbel:
      return mthca::inspection::make_inspector(mthca::Chip::arbel, surroundings);

    case presets::Family::i40iw: return i40iw::inspection::make_inspector(surroundings);
  }
  broken_invariant("every family has an inspector");
}

Fields describe(presets::Family family, QueueKind kind, hca::Service service, ConstBytes bytes) {
  NoCard nothing;
  const verbs::DeviceAttributes card;
  return make_inspector(family, {nothing, nothing, card})->describe(kind, service, bytes);
}

}  // namespace hcasim::checker
