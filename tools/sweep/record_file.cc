#include "tools/sweep/record_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/crc.hpp>
#include <boost/endian/arithmetic.hpp>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "tools/base/atomic_file.h"
#include "tools/base/status.h"

namespace hcasim::tools {
namespace {

constexpr std::size_t longest_format_line = 64;

struct RecordPrefix {
  boost::endian::little_uint32_t length;
  boost::endian::little_uint32_t checksum;
};

std::uint32_t checksum_of(std::string_view bytes) {
  boost::crc_32_type checksum;
  checksum.process_bytes(bytes.data(), bytes.size());
  return checksum.checksum();
}

}  // namespace

RecordFile::RecordFile(std::filesystem::path path, FileFormat format, Access access)
    : path_{std::move(path)},
      format_{format},
      descriptor_{open(
          path_.c_str(),
          (access == Access::read ? O_RDONLY : O_RDWR | O_CREAT | O_APPEND) | O_CLOEXEC, 0666)} {
  if (descriptor_ < 0) fail(access == Access::read ? "read" : "write");
  if (access == Access::write) lock();
}

RecordFile::~RecordFile() { close(descriptor_); }

// This kind of lock does not pass to children, so it goes the moment that its process does. A file
// system that has no locks is used without.
void RecordFile::lock() {
  const struct flock whole_file { .l_type = F_WRLCK, .l_whence = SEEK_SET };
  if (fcntl(descriptor_, F_SETLK, &whole_file) == 0 || (errno != EACCES && errno != EAGAIN)) return;
  close(descriptor_);
  throw UsageError{fmt::format("another hcasim is writing {}: wait for it, or choose another --out",
                               path_.string())};
}

std::optional<std::string> RecordFile::read() {
  if (offset_ == 0 && !skip_format_line()) return std::nullopt;
  RecordPrefix prefix{};
  const std::string bytes = read_at(offset_, sizeof prefix);
  if (bytes.size() < sizeof prefix) return std::nullopt;
  std::memcpy(static_cast<void*>(&prefix), bytes.data(), sizeof prefix);
  const std::uint64_t begin = offset_ + sizeof prefix;
  // A power cut may leave zeros, whose checksum would hold.
  if (prefix.length == 0 || begin + prefix.length > size()) return std::nullopt;
  std::string record = read_at(begin, prefix.length);
  if (checksum_of(record) != prefix.checksum) return std::nullopt;
  offset_ = begin + record.size();
  return record;
}

bool RecordFile::skip_format_line() {
  const std::string start = read_at(0, longest_format_line);
  const std::size_t end = start.find('\n');
  if (end == std::string::npos || !format_.accepts(start.substr(0, end), path_)) return false;
  offset_ = end + 1;
  return true;
}

std::uint64_t RecordFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

std::string RecordFile::read_at(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t count =
        pread(descriptor_, &bytes[filled], size - filled, static_cast<off_t>(offset + filled));
    if (count < 0 && errno != EINTR) fail("read");
    if (count == 0) break;
    if (count > 0) filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

void RecordFile::drop_unread() {
  if (ftruncate(descriptor_, static_cast<off_t>(offset_)) != 0) fail("write");
}

void RecordFile::drop_all() {
  offset_ = 0;
  drop_unread();
}

void RecordFile::append(std::string_view record) {
  const RecordPrefix prefix{static_cast<std::uint32_t>(record.size()), checksum_of(record)};
  std::string bytes = offset_ == 0 ? format_.line() : "";
  bytes.append(reinterpret_cast<const char*>(&prefix), sizeof prefix).append(record);
  if (!write_all(descriptor_, bytes)) fail("write");
  offset_ += bytes.size();
}

void RecordFile::sync() {
  if (fsync(descriptor_) != 0) fail("write");
}

void RecordFile::fail(std::string_view verb) const {
  const int error = errno;
  throw std::system_error{error, std::generic_category(),
                          fmt::format("cannot {} {}", verb, path_.string())};
}

}  // namespace hcasim::tools
