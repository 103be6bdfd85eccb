#pragma once

#include <optional>
#include <unordered_map>

#include "models/mlx4/firmware/command.h"
#include "models/mlx4/layouts/contexts.h"

namespace hcasim::mlx4 {

// The commands of the queues that the card writes: EQs and CQs.
class QueueCommands {
 public:
  QueueCommands(const Icm& icm, hca::Engine& engine, const InitHca& settings)
      : icm_{icm}, engine_{engine}, settings_{settings} {}

  bool has_cq(hca::Cqn cqn) const { return cqs_.contains(cqn); }
  // Where commands report their completion.
  std::optional<hca::Eqn> command_eq() const { return command_eq_; }
  void clear();

  Reply sw2hw_eq(const Command& command);
  Reply hw2sw_eq(const Command& command);
  Reply map_eq(const Command& command);
  Reply sw2hw_cq(const Command& command);
  Reply hw2sw_cq(const Command& command);
  Reply modify_cq(const Command& command);

  // A command that gave a new ring ends with one of these: the ring was marked, or could not be.
  Reply adopt(const Command& command);
  void withdraw(const Command& command);

 private:
  Reply resize_cq(hca::Cqn cqn, const CqContext& given);
  void route(hca::Eqn eqn, std::uint64_t events, bool map);

  const Icm& icm_;
  hca::Engine& engine_;
  const InitHca& settings_;
  std::unordered_map<hca::Eqn, EqContext> eqs_;
  std::unordered_map<hca::Cqn, CqContext> cqs_;
  CqContext resized_;  // what the CQ that is being resized will have
  std::optional<hca::Eqn> command_eq_;
  std::optional<hca::Eqn> async_eq_;
};

}  // namespace hcasim::mlx4
