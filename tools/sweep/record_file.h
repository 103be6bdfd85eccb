#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tools/output/format_line.h"

namespace hcasim::tools {

// A file that only grows: a format line, and then records, each after its length and its CRC-32.
// Whatever stops a writer, a reader gets the records before the torn one. Throws std::system_error.
class RecordFile {
 public:
  enum class Access { read, write };

  // To write, it makes the file if need be, and throws UsageError if another process is writing.
  RecordFile(std::filesystem::path path, FileFormat format, Access access);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile();

  const std::filesystem::path& path() const { return path_; }

  // Nothing at the end, at a damaged record, or in a file of another kind.
  std::optional<std::string> read();

  // Cuts the file after the records that have been read.
  void drop_unread();
  void drop_all();
  void append(std::string_view record);
  void sync();
  void rewind() { offset_ = 0; }  // only to read

 private:
  void lock();
  std::uint64_t size() const;
  std::string read_at(std::uint64_t offset, std::size_t size) const;
  bool skip_format_line();
  [[noreturn]] void fail(std::string_view verb) const;

  std::filesystem::path path_;
  FileFormat format_;
  int descriptor_;
  std::uint64_t offset_ = 0;
};

}  // namespace hcasim::tools
