#include "driver_shim/hosting/server/pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <array>
#include <csignal>

namespace hcasim::hosting {
namespace {

// Ignoring SIGPIPE instead would pass on to the programs that the simulator starts.
class NoSigpipe {
 public:
  NoSigpipe() {
    ::sigemptyset(&sigpipe_);
    ::sigaddset(&sigpipe_, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &sigpipe_, &before_);
  }
  NoSigpipe(const NoSigpipe&) = delete;
  NoSigpipe& operator=(const NoSigpipe&) = delete;
  ~NoSigpipe() {
    const timespec at_once{};
    ::sigtimedwait(&sigpipe_, nullptr, &at_once);
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t sigpipe_{};
  sigset_t before_{};
};

}  // namespace

verbs::Result<Pipe::Ends> Pipe::make() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return verbs::Errno::enfile;
  ::fcntl(ends[1], F_SETFL, O_NONBLOCK);
  struct stat status {};
  ::fstat(ends[1], &status);
  return Ends{Descriptor{ends[0]}, Descriptor{ends[1]}, {status.st_dev, status.st_ino}};
}

Pipe::Pipe(boost::asio::io_context& io, Descriptor writer, std::function<void()> on_hang_up)
    : writer_{io, std::move(writer)} {
  writer_.when(Watched::Condition::wait_error, std::move(on_hang_up));
}

bool Pipe::has_hung_up() const {
  pollfd watch{.fd = writer_.get()};
  return ::poll(&watch, 1, 0) == 1 && (watch.revents & POLLERR) != 0;
}

bool Pipe::write(ConstBytes record) {
  const NoSigpipe guard;
  return ::write(writer_.get(), record.data(), record.size()) >= 0 || errno != EAGAIN;
}

void Pipe::when_writable(std::function<void()> handler) {
  writer_.when(Watched::Condition::wait_write, std::move(handler));
}

// Keeping a reading end for this would hide the hang-up, so one is opened for the moment.
std::vector<std::uint8_t> Pipe::drain() {
  int unread = 0;
  if (::ioctl(writer_.get(), FIONREAD, &unread) != 0 || unread == 0) return {};
  const Descriptor reader =
      Descriptor::open("/proc/self/fd/" + std::to_string(writer_.get()), O_RDONLY | O_NONBLOCK);
  if (!reader) throw_errno("take back a program's unread events");
  std::vector<std::uint8_t> bytes(unread);
  bytes.resize(std::max<ssize_t>(::read(reader.get(), bytes.data(), bytes.size()), 0));
  return bytes;
}

}  // namespace hcasim::hosting
