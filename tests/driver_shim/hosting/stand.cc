#include "tests/driver_shim/hosting/stand.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <array>
#include <bit>
#include <cstring>

#include "sim/thread.h"

namespace hcasim::hosting {
namespace {

class ToyFile final : public DeviceFile {
 public:
  explicit ToyFile(int& releases) : releases_{releases} {}

  verbs::Errno write(Caller& caller, ConstBytes command) override {
    const std::string phrase{command.begin(), command.end()};
    if (phrase == "count releases") return verbs::Errno{releases_};
    if (phrase == "send events") return send_events(caller);
    if (phrase == "take back odd events") {
      return static_cast<verbs::Errno>(
          events_->take_back([](ConstBytes record) { return record[0] % 2 == 1; }));
    }
    return caller.process()->copy_out(host::VirtualAddress{8}, command);
  }

  void release() override {
    sim::sleep_for(std::chrono::milliseconds{5});
    ++releases_;
  }

 private:
  verbs::Errno send_events(Caller& caller) {
    using Record = std::array<std::uint8_t, 8>;
    events_ = require(caller.install(sizeof(Record), {}), "make an event descriptor");
    for (std::int64_t event = 1; event <= Stand::event_count; ++event) {
      events_->push(std::bit_cast<Record>(event));
    }
    return verbs::Errno::ok;
  }

  int& releases_;
  std::shared_ptr<EventDescriptor> events_;
};

std::filesystem::path make_folder() {
  std::string name = std::filesystem::temp_directory_path() / "hcasim-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_errno("make a folder");
  return name;
}

protocol::FileId id_of(const Descriptor& file) {
  struct stat status {};
  ::fstat(file.get(), &status);
  return {status.st_dev, status.st_ino};
}

}  // namespace

Stand::Stand(bool timed)
    : folder{make_folder()},
      server_{
          std::make_unique<Server>(simulation, ServerOptions{.folder = folder, .timed = timed})} {
  server_->add({"toy", [this](Caller& /*caller*/, FileServices& /*services*/) {
                  return std::shared_ptr<DeviceFile>{std::make_shared<ToyFile>(releases_)};
                }});
}

Stand::~Stand() { std::filesystem::remove_all(folder); }

void Stand::run(const std::vector<std::function<void(Program&)>>& bodies) {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw_errno("make a pipe");
  Watched reader{server_->io(), Descriptor{ends[0]}};
  report_pipe = Descriptor{ends[1]};
  std::vector<pid_t> children;
  for (const auto& body : bodies) {
    children.push_back(::fork());
    if (children.back() != 0) continue;
    Program program{*this};
    body(program);
    ::_exit(0);
  }
  report_pipe = {};
  reader.when(Watched::Condition::wait_error, [this] { server_->stop(); });
  server_->run();
  for (const pid_t child : children) ::waitpid(child, nullptr, 0);
  for (std::int64_t value = 0; ::read(reader.get(), &value, sizeof value) > 0;) {
    reports.push_back(value);
  }
}

Program::Program(const Stand& stand)
    : stand_{stand}, socket_{::socket(AF_UNIX, SOCK_SEQPACKET, 0)} {
  sockaddr_un address{.sun_family = AF_UNIX};
  (stand.folder / protocol::socket_name).string().copy(address.sun_path, sizeof address.sun_path);
  if (::connect(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    ::_exit(1);
  }
  ask({.thread = static_cast<std::uint32_t>(::gettid()), .value = protocol::version});
}

ReplyMessage Program::ask(protocol::Request request, std::string_view payload) {
  const std::string text =
      std::string{reinterpret_cast<const char*>(&request), sizeof request}.append(payload);
  ReplyMessage reply;
  iovec header{&reply.header, sizeof reply.header};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &header,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  if (::write(socket_.get(), text.data(), text.size()) < 0 ||
      ::recvmsg(socket_.get(), &message, 0) <= 0) {
    ::_exit(1);
  }
  int number = -1;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&message)) {
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
  }
  reply.descriptor = Descriptor{number};
  return reply;
}

Descriptor Program::open() {
  return ask({.operation = protocol::Operation::open}, "toy").descriptor;
}

ReplyMessage Program::command(const Descriptor& file, std::string_view phrase) {
  return ask({.operation = protocol::Operation::command, .file = id_of(file)}, phrase);
}

void Program::close(Descriptor file) {
  const protocol::FileId id = id_of(file);
  ::close(file.release());
  ask({.operation = protocol::Operation::close, .file = id});
}

void Program::report(std::int64_t value) const {
  if (::write(stand_.report_pipe.get(), &value, sizeof value) < 0) ::_exit(1);
}

}  // namespace hcasim::hosting
