#include "tools/pool/point_pool.h"

#include <poll.h>
#include <sched.h>

#include <cerrno>
#include <csignal>
#include <list>
#include <system_error>
#include <utility>
#include <vector>

#include "tools/pool/interruption.h"
#include "tools/pool/point_process.h"

namespace hcasim::tools {
namespace {

// Waits until some child has said something or it is time to look at them, and collects those that
// have finished.
void collect(std::list<PointProcess>& children, const PointEndSink& sink) {
  std::vector<pollfd> pipes;
  pipes.reserve(children.size());
  for (const PointProcess& child : children) pipes.push_back(child.readable());
  if (poll(pipes.data(), pipes.size(), int{Watchdog::look_interval.count()}) < 0 &&
      errno != EINTR) {
    throw std::system_error{errno, std::generic_category(), "cannot wait"};
  }
  throw_if_interrupted();
  auto child = children.begin();
  for (const pollfd& pipe : pipes) {
    if (pipe.revents == 0) child->enforce_limits();
    if (pipe.revents == 0 || child->read_some()) {
      ++child;
      continue;
    }
    sink(child->index(), child->finish());
    child = children.erase(child);
  }
}

}  // namespace

unsigned available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void run_in_children(std::size_t count, const Pool& pool, const PointTask& task,
                     const PointEndSink& sink, const std::function<void()>& heartbeat) {
  std::signal(SIGCHLD, SIG_DFL);  // Were it inherited as ignored, no child would have a status.
  std::list<PointProcess> children;
  for (std::size_t next = 0; next < count || !children.empty();) {
    while (next < count && children.size() < pool.jobs) {
      children.emplace_back(task, next++, pool.limits);
    }
    if (heartbeat) heartbeat();
    collect(children, sink);
  }
}

void run_in_children(std::size_t count, unsigned jobs, const PointTask& task, const PointSink& sink,
                     const std::function<void()>& heartbeat) {
  run_in_children(
      count, Pool{.jobs = jobs}, task,
      [&sink](std::size_t index, PointEnd end) { sink(index, std::move(end.result)); }, heartbeat);
}

}  // namespace hcasim::tools
