#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "tools/slurm/client.h"
#include "tools/slurm/supervisor.h"
#include "tools/slurm/waiter.h"

namespace hcasim::tools::slurm {

// Standard error: news a line at a time, and a status. On a terminal that is one line, written
// over; a log gets it now and then.
class StatusLine {
 public:
  ~StatusLine() { erase(); }

  void tell(const std::string& news);
  void show(const std::string& status, std::chrono::seconds elapsed);

 private:
  void erase();

  std::size_t columns_used_ = 0;
  std::chrono::seconds last_logged_{};
};

// A short sweep is not kept waiting, and a long one does not pester a shared controller.
std::chrono::milliseconds poll_interval(std::chrono::milliseconds elapsed);

// Polls until every shard is done or given up.
void watch(Supervisor& supervisor, std::size_t points, const Waiter& waiter, StatusLine& line);

// Cancels the jobs, and waits a little for them to go. A further signal cuts it short.
void withdraw(Client& client, const std::string& job_name, const Waiter& waiter, StatusLine& line);

}  // namespace hcasim::tools::slurm
