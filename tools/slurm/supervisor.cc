#include "tools/slurm/supervisor.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "tools/base/status.h"

namespace hcasim::tools::slurm {
namespace {

std::string fate_of(const Task* task) {
  if (task == nullptr) return "left the queue";
  if (task->state == "COMPLETED") {
    return "ended with no results of this run, as if a scenario or hcasim had changed since it "
           "began";
  }
  return "ended as " + task->state;
}

bool is_ordinary_wait(const std::string& reason) {
  return reason.empty() || reason == "None" || reason == "Priority" || reason == "Resources";
}

}  // namespace

Supervisor::Supervisor(Cluster& cluster, ShardStore& store, unsigned shards, unsigned retries,
                       Tell tell)
    : cluster_{cluster}, store_{store}, retries_{retries}, tell_{std::move(tell)} {
  for (unsigned number = 1; number <= shards; ++number) shards_.push_back({.number = number});
}

void Supervisor::poll(Seconds now) {
  try {
    act_on(cluster_.tasks(), now);
    // An outage is not over while only squeue gets through.
    if (outage_began_ && (count(Phase::unsubmitted) == 0 || !has_submitted_)) {
      outage_began_.reset();
      tell_("Slurm answers again");
    }
  } catch (const Unreachable& outage) {
    endure(outage, now);
  }
}

void Supervisor::act_on(const std::vector<Task>& tasks, Seconds now) {
  std::map<std::string, const Task*> by_id;
  for (const Task& task : tasks) by_id[task.id()] = &task;
  pending_reason_.clear();
  for (Shard& shard : shards_) {
    if (shard.is_queued()) follow(shard, by_id[shard.task], now);
  }
  if (cancel_strays(tasks)) return;
  if (max_array_size_ == 0) start();
  submit_unsubmitted();
}

// A stray is left by a run that was killed, or by an sbatch whose answer was lost. Nothing is
// submitted while one lives, since it writes to the same folders.
bool Supervisor::cancel_strays(const std::vector<Task>& tasks) {
  std::set<std::string> strays;
  for (const Task& task : tasks) {
    if (!task.has_ended() && !own_jobs_.contains(task.job)) strays.insert(task.job);
  }
  if (strays.empty()) return false;
  if (!std::ranges::includes(stray_jobs_, strays)) {
    tell_(fmt::format("cancelling job {}, which an earlier attempt left", fmt::join(strays, ", ")));
    cluster_.cancel(strays);
    stray_jobs_ = strays;
  }
  return true;
}

void Supervisor::start() {
  max_array_size_ = cluster_.max_array_size();
  if (max_array_size_ == 0) {
    throw UsageError{"--slurm needs job arrays, and this cluster's MaxArraySize is 0"};
  }
  store_.prepare();
  for (Shard& shard : shards_) {
    const ShardProgress progress = store_.progress(shard.number);
    shard.points = progress.points;
    if (progress.is_complete && !progress.any_cut_short) shard.phase = Phase::done;
  }
}

// Slurm forgets a task some minutes after its end, and then `task` is null.
void Supervisor::follow(Shard& shard, const Task* task, Seconds now) {
  if (task != nullptr && task->state == "PENDING") {
    shard.phase = Phase::pending;
    note_pending(*task);
    return;
  }
  const ShardProgress progress = store_.progress(shard.number);
  shard.points = progress.points;
  shard.phase = Phase::running;
  if (is_done(shard, progress, task)) {
    shard.phase = Phase::done;
  } else if (task == nullptr || task->has_ended()) {
    if (task != nullptr && task->state == "COMPLETED" && !shard.completed_at) {
      shard.completed_at = now;
    }
    if (!shard.completed_at || now - *shard.completed_at >= file_lag_limit) lose(shard, task);
  }
}

bool Supervisor::is_done(const Shard& shard, const ShardProgress& progress,
                         const Task* task) const {
  if (!progress.is_complete) return false;
  if (task == nullptr || task->state == "COMPLETED") return true;
  // Whatever ended the task may be what cut a point short.
  if (progress.any_cut_short) return task->has_ended() && shard.losses == retries_;
  return task->has_ended() || task->state == "COMPLETING";  // A node's epilogue may take minutes.
}

// Some reasons never pass, such as a time limit above the partition's.
void Supervisor::note_pending(const Task& task) {
  if (task.reason != "None") pending_reason_ = task.reason;
  if (!is_ordinary_wait(task.reason) && reasons_told_.insert(task.reason).second) {
    tell_(fmt::format("job {} is pending: {}", task.job, task.reason));
  }
}

void Supervisor::lose(Shard& shard, const Task* task) {
  const bool may_retry = ++shard.losses <= retries_;
  shard.phase = may_retry ? Phase::unsubmitted : Phase::abandoned;
  shard.completed_at.reset();
  tell_(fmt::format(
      "shard {} (task {}) {}; {}", shard.number, shard.task, fate_of(task),
      may_retry ? fmt::format("retry {} of {}", shard.losses, retries_) : "giving up on it"));
}

void Supervisor::submit_unsubmitted() {
  std::vector<unsigned> array;
  for (const Shard& shard : shards_) {
    if (shard.phase == Phase::unsubmitted) array.push_back(shard.number);
    if (array.size() == max_array_size_) submit(std::exchange(array, {}));
  }
  if (!array.empty()) submit(array);
}

void Supervisor::submit(const std::vector<unsigned>& numbers) {
  has_submitted_ = true;
  const std::string job = cluster_.submit(numbers);
  own_jobs_.insert(job);
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    Shard& shard = shards_[numbers[index] - 1];
    shard.phase = Phase::pending;
    shard.task = Task{.job = job, .index = std::to_string(index)}.id();
  }
  tell_(fmt::format("submitted job {}, with {} of {} shard{}", job, numbers.size(), shards_.size(),
                    shards_.size() == 1 ? "" : "s"));
}

void Supervisor::endure(const Unreachable& outage, Seconds now) {
  const Seconds limit = has_submitted_ ? outage_limit : first_contact_limit;
  if (!outage_began_) {
    outage_began_ = now;
    tell_(fmt::format("Slurm does not answer; trying for {} s: {}", limit.count(), outage.what()));
  } else if (now - *outage_began_ >= limit) {
    throw Unreachable{
        fmt::format("Slurm has not answered for {} s: {}", limit.count(), outage.what())};
  }
}

std::size_t Supervisor::count(Phase phase) const {
  return std::ranges::count(shards_, phase, &Shard::phase);
}

bool Supervisor::is_over() const {
  return count(Phase::done) + count(Phase::abandoned) == shards_.size();
}

std::size_t Supervisor::finished_points() const {
  std::size_t points = 0;
  for (const Shard& shard : shards_) points += shard.points;
  return points;
}

std::string Supervisor::describe_shards() const {
  std::vector<std::string> parts;
  const auto add = [&parts](std::size_t shards, const std::string& what) {
    if (shards > 0) parts.push_back(fmt::format("{} {}", shards, what));
  };
  add(count(Phase::running), "running");
  add(count(Phase::pending),
      pending_reason_.empty() ? "pending" : fmt::format("pending ({})", pending_reason_));
  add(count(Phase::unsubmitted), "to submit");
  add(count(Phase::done), "done");
  add(count(Phase::abandoned), "failed");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<AbandonedShard> Supervisor::abandoned() const {
  std::vector<AbandonedShard> found;
  for (const Shard& shard : shards_) {
    if (shard.phase == Phase::abandoned) found.push_back({shard.number, shard.task});
  }
  return found;
}

}  // namespace hcasim::tools::slurm
