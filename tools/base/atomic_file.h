#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hcasim::tools {

// A file that is being written, and that nobody sees until it is committed.
//
// It has no name until then, so that not even SIGKILL leaves it behind. Where the file system
// cannot do that, as NFS cannot, it is a hidden file that `remove_drafts` knows.
// Everything here throws std::system_error.
class Draft {
 public:
  enum class Folder { exists, made_if_needed };
  enum class Name { none_if_possible, hidden };

  explicit Draft(std::filesystem::path file, Folder folder = Folder::exists,
                 Name name = Name::none_if_possible);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  // For a writer in this process that opens its own file.
  const std::filesystem::path& path() const { return path_; }
  // Such a writer's error names that path, which would mean nothing to the user.
  std::string with_real_name(std::string message) const;

  void write(std::string_view bytes);
  // Puts the draft in the file's place, once all of it is on the disk. The file keeps its mode.
  void commit();

 private:
  bool open_unnamed();
  bool link_to(const std::filesystem::path& name) const;
  void make_folder() const;
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  Folder folder_;
  std::filesystem::path path_;
  std::filesystem::path hidden_name_;  // empty while it has none
  int descriptor_ = -1;
};

// Removes what killed writers of `file` have left beside it.
void remove_drafts(const std::filesystem::path& file);

// Afterwards the file has either all of `contents` or what it had before.
void write_atomically(const std::filesystem::path& file, std::string_view contents);

// Carries on after a short write. On failure, errno says why.
[[nodiscard]] bool write_all(int descriptor, std::string_view bytes);

}  // namespace hcasim::tools
