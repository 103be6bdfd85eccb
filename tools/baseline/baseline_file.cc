#include "tools/baseline/baseline_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <cstring>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/load/yaml.h"
#include "sim/units.h"
#include "tools/base/atomic_file.h"
#include "tools/baseline/read_baseline.h"
#include "tools/baseline/write_baseline.h"

namespace hcasim::tools::baseline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view utf8_mark = "\ufeff";

// A new file takes its comments from this.
constexpr std::string_view first_comments =
    R"(# What `hcasim run --baseline` expects. `--update-baseline` rewrites the figures, and keeps the
# tolerances and the comments.
hcasim: baseline
format: 1

# A figure must match exactly, unless it has a tolerance here.
tolerances:
  # latency_mean_us: {relative: 1%, absolute: 0.05}

scenarios:
)";

// The file that a symbolic link names, even if it is yet to be made.
fs::path link_target(fs::path path) {
  while (is_symlink(path) && !exists(path)) path = path.parent_path() / read_symlink(path);
  return weakly_canonical(absolute(path));
}

Document parse_document(std::string text, const std::string& source) {
  scenarios::ValuePtr root = scenarios::parse_yaml(text, source);
  return {std::move(text), std::move(root)};
}

}  // namespace

BaselineFile::BaselineFile(fs::path path, Purpose purpose) : path_{std::move(path)} {
  if (purpose == Purpose::update) check_writable();
  if (exists(path_)) {
    bytes_ = scenarios::read_bytes(path_);
  } else if (purpose == Purpose::compare) {
    refuse("there is no such baseline; --update-baseline makes it");
  }
  parse();
  if (document_.root->kind == scenarios::Value::Kind::nothing) {
    if (purpose == Purpose::compare) refuse("the baseline is empty; --update-baseline fills it");
    return;
  }
  contents_ = read_baseline(*document_.root);
  if (purpose == Purpose::update && !is_baseline(*document_.root)) {
    refuse("a results.json can be compared with, but not updated; name another file");
  }
}

void BaselineFile::refuse(const std::string& cause) const {
  throw scenarios::LoadError{{path_.string()}, cause};
}

// A rename would replace a read-only file or a device without complaint.
void BaselineFile::check_writable() const {
  if (!path_.has_filename() || (exists(path_) && !is_regular_file(path_))) {
    refuse("only a regular file can be updated");
  }
  const fs::path target = link_target(path_);
  fs::path folder = target.parent_path();
  while (!exists(folder)) folder = folder.parent_path();
  if (access((folder / ".").c_str(), W_OK) != 0 ||
      (exists(target) && access(target.c_str(), W_OK) != 0)) {
    refuse(fmt::format("cannot write: {}", std::strerror(errno)));
  }
}

void BaselineFile::parse() {
  std::string text = scenarios::decode_text(bytes_, path_.string());
  if (const std::size_t at = ('\n' + text).find("\n<<<<<<< "); at != std::string::npos) {
    throw scenarios::LoadError{scenarios::locate(text, at, path_.string()),
                               "a merge conflict: keep either side, and then --update-baseline"};
  }
  document_ = parse_document(std::move(text), path_.string());
}

bool BaselineFile::store(Records records) const {
  const bool is_json = sim::lower_case(path_.extension().string()) == ".json";
  const std::string bare = baseline_text({contents_.tolerances, std::move(records)},
                                         is_json ? Syntax::json : Syntax::yaml);
  const bool is_new = document_.text.empty() && !is_json;
  // Parsing the new text also shows that it is within the limits of the next run's reader.
  std::string text =
      with_comments(is_new ? parse_document(std::string{first_comments}, "") : document_,
                    parse_document(bare, path_.string()));
  if (bytes_.find("\r\n") != std::string::npos) boost::replace_all(text, "\n", "\r\n");
  if (bytes_.starts_with(utf8_mark)) text.insert(0, utf8_mark);
  if (text.size() > scenarios::limits::file_bytes) {
    refuse(fmt::format("the baseline would be larger than the limit of {} MiB",
                       scenarios::limits::file_bytes / MiB));
  }
  if (text == bytes_) return false;
  const fs::path target = link_target(path_);
  create_directories(target.parent_path());
  write_atomically(target, text);
  return true;
}

}  // namespace hcasim::tools::baseline
