#pragma once

#include <functional>
#include <vector>

#include "driver_shim/hosting/process.h"
#include "driver_shim/hosting/server/watched.h"

namespace hcasim::hosting {

// The writing end of a pipe that stands for one of a program's files. The kernel then does the
// work of poll, O_NONBLOCK, dup and fork, and says when the last descriptor has gone.
class Pipe {
 public:
  struct Ends {
    Descriptor reader;
    Descriptor writer;
    Inode inode;  // of both
  };
  // Fails with ENFILE.
  static verbs::Result<Ends> make();

  // The handler comes from the io_context, once nobody holds the reading end.
  Pipe(boost::asio::io_context& io, Descriptor writer, std::function<void()> on_hang_up);

  bool has_hung_up() const;

  // Writes all of a short record, or returns false if the pipe is full. With no reader it is lost.
  bool write(ConstBytes record);
  void when_writable(std::function<void()> handler);
  // Takes out everything that has not been read.
  std::vector<std::uint8_t> drain();

 private:
  Watched writer_;
};

}  // namespace hcasim::hosting
