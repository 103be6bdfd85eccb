#include "tools/base/atomic_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <string>
#include <system_error>
#include <utility>

namespace hcasim::tools {
namespace {

// Signals wait until this goes, so that none ends the process while a draft has a name.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

std::filesystem::path folder_holding(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

// The file's own name may be as long as a name can be.
std::string draft_prefix(const std::filesystem::path& file) {
  return fmt::format(".{}.hcasim-draft-", file.filename().string().substr(0, 200));
}

// A process's number is not enough, since machines share folders.
std::filesystem::path new_draft_name(const std::filesystem::path& file) {
  std::uint32_t salt = 0;
  if (getrandom(&salt, sizeof salt, GRND_NONBLOCK) < 0) salt = 0;
  return folder_holding(file) / fmt::format("{}{}-{:08x}", draft_prefix(file), getpid(), salt);
}

// As far as this user may.
void inherit_access(int descriptor, const std::filesystem::path& file) {
  struct stat old {};
  if (stat(file.c_str(), &old) != 0 || !S_ISREG(old.st_mode)) return;
  fchmod(descriptor, old.st_mode & ACCESSPERMS);
  if (fchown(descriptor, old.st_uid, old.st_gid) == 0) return;
  [[maybe_unused]] const int ignored = fchown(descriptor, geteuid(), old.st_gid);
}

}  // namespace

Draft::Draft(std::filesystem::path file, Folder folder, Name name)
    : file_{std::move(file)}, folder_{folder} {
  if (name == Name::none_if_possible && open_unnamed()) return;
  make_folder();
  path_ = hidden_name_ = new_draft_name(file_);
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail();
}

Draft::~Draft() {
  close(descriptor_);
  if (!hidden_name_.empty()) unlink(hidden_name_.c_str());
}

bool Draft::open_unnamed() {
  std::filesystem::path folder = folder_holding(file_);
  if (folder_ == Folder::made_if_needed && access(folder.c_str(), F_OK) != 0) {
    folder = folder_holding(folder);
  }
  descriptor_ = open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  if (descriptor_ < 0) return false;
  path_ = fmt::format("/proc/self/fd/{}", descriptor_);
  if (access(path_.c_str(), W_OK) == 0) return true;
  close(descriptor_);
  return false;
}

std::string Draft::with_real_name(std::string message) const {
  const std::size_t at = message.find(path_.string() + ':');
  if (at != std::string::npos) message.replace(at, path_.native().size(), file_.native());
  return message;
}

void Draft::write(std::string_view bytes) {
  if (!write_all(descriptor_, bytes)) fail();
}

void Draft::commit() {
  inherit_access(descriptor_, file_);
  if (fsync(descriptor_) != 0) fail();
  const SignalsHeld held;
  make_folder();
  if (hidden_name_.empty()) {
    if (link_to(file_)) return;
    if (errno != EEXIST) fail();
    // A link replaces nothing, so the draft needs a name for a moment after all.
    const std::filesystem::path name = new_draft_name(file_);
    if (!link_to(name)) fail();
    hidden_name_ = name;
  }
  if (std::rename(hidden_name_.c_str(), file_.c_str()) != 0) fail();
  hidden_name_.clear();
}

bool Draft::link_to(const std::filesystem::path& name) const {
  return linkat(AT_FDCWD, path_.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void Draft::make_folder() const {
  if (folder_ == Folder::exists) return;
  if (mkdir(folder_holding(file_).c_str(), 0777) != 0 && errno != EEXIST) fail();
}

void Draft::fail() const {
  const int error = errno;
  throw std::system_error{error, std::generic_category(), "cannot write " + file_.string()};
}

void remove_drafts(const std::filesystem::path& file) {
  const std::string prefix = draft_prefix(file);
  std::error_code nothing_to_remove;
  for (const auto& entry :
       std::filesystem::directory_iterator{folder_holding(file), nothing_to_remove}) {
    if (entry.path().filename().string().starts_with(prefix)) unlink(entry.path().c_str());
  }
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

void write_atomically(const std::filesystem::path& file, std::string_view contents) {
  const SignalsHeld held;
  Draft draft{file};
  draft.write(contents);
  draft.commit();
}

}  // namespace hcasim::tools
