#include "tools/slurm/work_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <charconv>
#include <functional>

#include "tools/base/status.h"
#include "tools/output/out_folder.h"

namespace hcasim::tools::slurm {

namespace fs = std::filesystem;

WorkFolder::WorkFolder(const fs::path& out) {
  make_out_folder(out);
  make_out_folder(out / "slurm");
  top_ = fs::canonical(out / "slurm");
  lock_ = hosting::Descriptor::open(top_ / ".lock", O_RDWR | O_CREAT);
  if (!lock_) hosting::throw_errno("write to " + out.string());
  // Lustre may be mounted without locks, which is no reason to refuse.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw UsageError{fmt::format("another hcasim run is using {}", out.string())};
  }
}

fs::path WorkFolder::shards(unsigned count) const { return top_ / fmt::format("{}-shards", count); }

std::string WorkFolder::job_name() const {
  return fmt::format("hcasim-{:016x}", std::hash<std::string>{}(top_.native()));
}

std::optional<unsigned> WorkFolder::earlier_shard_count() const {
  for (const fs::directory_entry& entry : fs::directory_iterator{top_}) {
    const std::string name = entry.path().filename();
    unsigned count = 0;
    std::from_chars(name.data(), name.data() + name.size(), count);
    if (count > 0 && entry.path() == shards(count)) return count;
  }
  return std::nullopt;
}

void WorkFolder::remove_earlier_run() const {
  while (const std::optional<unsigned> count = earlier_shard_count()) {
    fs::remove_all(shards(*count));
    fs::remove_all(logs());
  }
}

}  // namespace hcasim::tools::slurm
