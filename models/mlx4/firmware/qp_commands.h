#pragma once

#include <unordered_map>

#include "models/mlx4/firmware/command.h"
#include "models/mlx4/firmware/queue_commands.h"
#include "models/mlx4/firmware/srq_commands.h"
#include "models/mlx4/layouts/contexts.h"

namespace hcasim::mlx4 {

// The commands of queue pairs.
class QpCommands {
 public:
  QpCommands(const Icm& icm, hca::Engine& engine, const QueueCommands& queues,
             const SrqCommands& srqs)
      : icm_{icm}, engine_{engine}, queues_{queues}, srqs_{srqs} {}

  void clear() { contexts_.clear(); }

  // Any transition but the next two.
  Reply modify_qp(const Command& command, hca::QpState to);
  Reply to_err_qp(const Command& command);
  Reply to_rst_qp(const Command& command);
  Reply query_qp(const Command& command) const;
  Reply conf_special_qp(const Command& command);

 private:
  std::uint32_t slot_of(hca::Qpn qpn) const { return icm_.tables().qps.index_for(raw(qpn)); }
  CommandStatus check_qpn(hca::Qpn qpn) const;
  CommandStatus check_queues(const hca::QpContext& qp) const;
  QpContext context_of(hca::Qpn qpn) const;

  const Icm& icm_;
  hca::Engine& engine_;
  const QueueCommands& queues_;
  const SrqCommands& srqs_;
  // Of the QPs that have left RESET, by their index in the table.
  std::unordered_map<std::uint32_t, QpContext> contexts_;
};

}  // namespace hcasim::mlx4
