#include "driver_shim/hosting/preload/connection.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "driver_shim/hosting/passed_descriptor.h"
#include "driver_shim/hosting/preload/memory_keeper.h"
#include "driver_shim/hosting/preload/reports.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/system.h"
#include "driver_shim/hosting/preload/timeline.h"

namespace hcasim::hosting::preload {
namespace {

struct Connection {
  std::atomic<bool> taken = false;
  int socket = -1;
  protocol::FileId id;

  // The program may have closed every descriptor, and used the number again.
  bool is_open() const { return identify(socket) == id; }

  void release() {
    if (is_open()) close_directly(socket);
    socket = -1;
    taken = false;
  }
};

constinit std::array<Connection, 4096> connections;
constinit thread_local Connection* own_connection = nullptr;
constinit pthread_key_t thread_end_key = 0;
constinit pid_t connected_process = 0;

void send_message(int socket, const protocol::Request& request, std::span<const std::byte> payload,
                  int descriptor = -1) {
  std::array parts{iovec{const_cast<protocol::Request*>(&request), sizeof request},
                   iovec{const_cast<std::byte*>(payload.data()), payload.size()}};
  msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  DescriptorSpace space;
  if (descriptor >= 0) attach_descriptor(message, space, descriptor);
  while (syscall(SYS_sendmsg, socket, &message, MSG_NOSIGNAL) < 0) {
    if (errno != EINTR) give_up("the simulator has gone");
  }
}

// Waits for a reply and leaves it in the socket. Returns the size of its payload.
std::size_t peek_reply(int socket, protocol::Reply& reply) {
  long size = 0;
  do {
    size =
        syscall(SYS_recvfrom, socket, &reply, sizeof reply, MSG_PEEK | MSG_TRUNC, nullptr, nullptr);
  } while (size < 0 && errno == EINTR);
  if (size < static_cast<long>(sizeof reply)) give_up("the simulator has gone");
  return size - sizeof reply;
}

// The kernel puts the payload in place, so a bad address is an error and no crash.
Answer receive_answer(int socket) {
  Answer answer;
  protocol::Reply& reply = answer.reply;
  const std::size_t size = peek_reply(socket, reply);
  auto* destination = reinterpret_cast<std::byte*>(reply.address);
  std::array parts{iovec{&reply, sizeof reply}, iovec{destination, size}};
  DescriptorSpace space;
  msghdr message{.msg_iov = parts.data(),
                 .msg_iovlen = size > 0 ? 2U : 1U,
                 .msg_control = &space,
                 .msg_controllen = sizeof space};
  if (syscall(SYS_recvmsg, socket, &message, MSG_CMSG_CLOEXEC) < 0) {
    // An address beyond user space is refused before the message is taken.
    syscall(SYS_recvfrom, socket, &reply, sizeof reply, MSG_DONTWAIT, nullptr, nullptr);
    reply.error = EFAULT;
  } else if (const int descriptor = attached_descriptor(message); descriptor >= 0) {
    answer.descriptor = descriptor;
    if (reply.descriptor_offset + sizeof(int) <= size) {
      std::memcpy(destination + reply.descriptor_offset, &answer.descriptor, sizeof(int));
    }
  } else if ((message.msg_flags & MSG_CTRUNC) != 0) {
    reply.error = EMFILE;
  }
  return answer;
}

// Programs expect the low numbers to be theirs.
int move_out_of_the_way(int descriptor) {
  constexpr int high_number = 512;
  const auto moved = static_cast<int>(syscall(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, high_number));
  if (moved < 0) return descriptor;
  close_directly(descriptor);
  return moved;
}

// Goes through a descriptor of the folder if its path is too long for a socket's address.
int connect_to_simulator() {
  const auto socket =
      static_cast<int>(syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (socket < 0) return -1;
  sockaddr_un address{.sun_family = AF_UNIX};
  const int room = sizeof address.sun_path;
  int folder = -1;
  if (std::snprintf(address.sun_path, room, "%s/%s", run_folder().data(), protocol::socket_name) >=
      room) {
    folder = open_directly(run_folder().data(), O_PATH);
    std::snprintf(address.sun_path, room, "/proc/self/fd/%d/%s", folder, protocol::socket_name);
  }
  const bool connected = syscall(SYS_connect, socket, &address, sizeof address) == 0;
  if (folder >= 0) close_directly(folder);
  if (connected) return move_out_of_the_way(socket);
  close_directly(socket);
  return -1;
}

void say_hello(int socket) {
  // The kernel draws these bytes anew at each exec.
  std::uint64_t program = 0;
  std::memcpy(&program, reinterpret_cast<const void*>(getauxval(AT_RANDOM)), sizeof program);
  const int memory = open_directly("/proc/thread-self/mem", O_RDWR);
  send_message(socket,
               {.operation = protocol::Operation::hello,
                .thread = static_cast<std::uint32_t>(gettid()),
                .now = thread_time(),
                .offset = program,
                .value = protocol::version},
               {}, memory);
  if (memory >= 0) close_directly(memory);
  const Answer answer = receive_answer(socket);
  if (answer.reply.error == EPROTO) give_up("the simulator refused this program");
  if (answer.descriptor < 0) return;
  keep_memory(answer.descriptor);
  close_directly(answer.descriptor);
}

// The simulator learns of a process's end from its connections, so a child must not hold them.
void drop_inherited_connections() {
  for (Connection& connection : connections) {
    if (connection.taken) connection.release();
  }
  own_connection = nullptr;
  connected_process = getpid();
}

void end_thread(void* /*connection*/) {
  if (own_connection != nullptr) own_connection->release();
  own_connection = nullptr;
}

void prepare_process() {
  connected_process = getpid();
  pthread_key_create(&thread_end_key, end_thread);
  pthread_atfork(nullptr, nullptr, drop_inherited_connections);
}

Connection& take_connection() {
  for (Connection& connection : connections) {
    if (!connection.taken.exchange(true)) return connection;
  }
  give_up("more than 4096 threads of one process use the cards");
}

// The thread's socket, or -1 and errno.
int own_socket() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare_process);
  if (!owns_connections()) drop_inherited_connections();  // Forked behind the C library's back.
  if (own_connection == nullptr) {
    own_connection = &take_connection();
    pthread_setspecific(thread_end_key, own_connection);
  }
  if (own_connection->is_open()) return own_connection->socket;

  const int socket = connect_to_simulator();
  if (socket < 0) return -1;
  own_connection->socket = socket;
  own_connection->id = identify(socket).value_or(protocol::FileId{});
  say_hello(socket);
  return socket;
}

}  // namespace

Answer call(protocol::Request request, std::span<const std::byte> payload) {
  const KeepErrno keep;
  const ScopedSignalMask blocked{SIG_BLOCK, all_signals};
  const int socket = own_socket();
  if (socket < 0) return {.reply = {.error = errno}};
  request.now = thread_time();
  request.call = own_call_address();
  send_message(socket, request, payload);
  const Answer answer = receive_answer(socket);
  reach(answer.reply.now);
  return answer;
}

void nap(timespec length) {
  const bool is_connected = own_connection != nullptr && own_connection->is_open();
  pollfd simulator{.fd = is_connected ? own_connection->socket : -1};
  syscall(SYS_ppoll, &simulator, 1UL, &length, nullptr, 0UL);
  if ((simulator.revents & POLLHUP) != 0) give_up("the simulator has gone");
}

bool owns_connections() { return connected_process == getpid(); }

}  // namespace hcasim::hosting::preload
