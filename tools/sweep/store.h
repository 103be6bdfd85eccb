#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "tools/pool/point_pool.h"
#include "tools/sweep/journal.h"

namespace hcasim::tools {

// A run's hold on --out, and what it keeps there to be resumed or merged. With no --out, it keeps
// nothing. A run that ends early leaves only its journal and the files of the points in that.
class PointStore {
 public:
  enum class Start { afresh, resume };

  // Clears the folder of all that is not reused. Throws UsageError or std::system_error.
  PointStore(const Plan& plan, std::optional<std::filesystem::path> out, std::optional<Shard> shard,
             Start start);
  PointStore(const PointStore&) = delete;
  PointStore& operator=(const PointStore&) = delete;
  ~PointStore();

  // Whether an earlier run left this result, and nobody has taken it.
  bool has(std::size_t point, const std::string& variant = "") const;
  scenarios::PointResult take(std::size_t point, const std::string& variant = "");
  void keep(std::size_t point, const std::string& variant, const PointEnd& end);

  bool is_worth_resuming() const { return has_records_; }
  // Once the reports are written. A shard's journal is its result.
  void finish();

 private:
  void open(Start start);
  bool recall();
  bool is_anothers(std::size_t point) const;
  void remove_files(std::size_t point) const;
  void abandon();

  const Plan& plan_;
  std::optional<std::filesystem::path> out_;
  std::optional<Shard> shard_;
  std::optional<Journal> journal_;
  Journal::Records earlier_;
  std::set<std::size_t> unrecorded_;
  bool has_records_ = false;
};

}  // namespace hcasim::tools
