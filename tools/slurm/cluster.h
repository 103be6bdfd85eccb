#pragma once

#include <cstddef>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace hcasim::tools::slurm {

// One task of a job array, as squeue shows it.
struct Task {
  // "12_3"
  std::string id() const { return job + '_' + index; }
  bool has_ended() const;

  std::string job;
  std::string index;
  std::string state;   // "RUNNING"
  std::string reason;  // why it is pending
};

// The controller did not answer. It may still have done what it was asked.
class Unreachable : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Slurm, as far as one sweep's jobs go. Any method may throw Unreachable.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual std::size_t max_array_size() = 0;
  // Gives the id of a job array whose task i runs shards[i]. Throws UsageError if it is refused.
  virtual std::string submit(const std::vector<unsigned>& shards) = 0;
  // Of every run into the same folder, and with those that ended lately.
  virtual std::vector<Task> tasks() = 0;
  virtual void cancel(const std::set<std::string>& jobs) = 0;
};

}  // namespace hcasim::tools::slurm
