#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/slurm/cluster.h"

namespace hcasim::tools::slurm {

struct ShardProgress {
  std::size_t points = 0;  // that are finished
  bool is_complete = false;
  bool any_cut_short = false;  // a point crashed or was stopped, and might not another time
};

// Where shards keep their results. They count from 1.
class ShardStore {
 public:
  virtual ~ShardStore() = default;

  // Called once, when no earlier run's job can still write there.
  virtual void prepare() = 0;
  virtual ShardProgress progress(unsigned shard) const = 0;
};

// A shard that was lost more often than it may be.
struct AbandonedShard {
  unsigned number = 0;
  std::string last_task;
};

// Decides what to submit and when to give up. The files say whether a shard is done, and the queue
// only whether it is worth waiting for. It has no clock, and never sleeps.
class Supervisor {
 public:
  using Seconds = std::chrono::seconds;
  using Tell = std::function<void(const std::string& news)>;

  // A controller that has never answered is more likely absent than restarting.
  static constexpr Seconds first_contact_limit{30};
  static constexpr Seconds outage_limit{600};
  // How long NFS may hide what another machine has written.
  static constexpr Seconds file_lag_limit{60};

  Supervisor(Cluster& cluster, ShardStore& store, unsigned shards, unsigned retries, Tell tell);

  // Looks at the queue once, and acts on it. Throws Unreachable once an outage has lasted too long.
  void poll(Seconds now);

  bool is_over() const;
  bool may_have_jobs() const { return has_submitted_; }
  std::size_t finished_points() const;
  // "2 running, 1 pending (Resources), 3 done"
  std::string describe_shards() const;
  std::vector<AbandonedShard> abandoned() const;

 private:
  enum class Phase { unsubmitted, pending, running, done, abandoned };

  struct Shard {
    bool is_queued() const { return phase == Phase::pending || phase == Phase::running; }

    unsigned number = 0;
    Phase phase = Phase::unsubmitted;
    std::string task;
    std::size_t points = 0;
    unsigned losses = 0;
    std::optional<Seconds> completed_at;  // by Slurm's account
  };

  void act_on(const std::vector<Task>& tasks, Seconds now);
  bool cancel_strays(const std::vector<Task>& tasks);
  void start();
  void follow(Shard& shard, const Task* task, Seconds now);
  bool is_done(const Shard& shard, const ShardProgress& progress, const Task* task) const;
  void note_pending(const Task& task);
  void lose(Shard& shard, const Task* task);
  void submit_unsubmitted();
  void submit(const std::vector<unsigned>& numbers);
  void endure(const Unreachable& outage, Seconds now);
  std::size_t count(Phase phase) const;

  Cluster& cluster_;
  ShardStore& store_;
  unsigned retries_;
  Tell tell_;
  std::vector<Shard> shards_;
  std::set<std::string> own_jobs_;
  std::set<std::string> stray_jobs_;
  std::set<std::string> reasons_told_;
  std::string pending_reason_;
  std::size_t max_array_size_ = 0;  // 0 until it has started
  bool has_submitted_ = false;
  std::optional<Seconds> outage_began_;
};

}  // namespace hcasim::tools::slurm
