#pragma once

// What the preload library and the simulator say to each other. Each thread of a hosted program
// has its own SOCK_SEQPACKET connection. A message is a Request or a Reply, then a payload, with
// at most one descriptor attached. Every request gets exactly one reply.

#include <array>
#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace hcasim::hosting::protocol {

// The run's private folder, which holds the three entries below.
inline constexpr const char* folder_variable = "HCASIM_EXEC_FOLDER";
inline constexpr const char* socket_name = "socket";
inline constexpr const char* status_name = "status";  // A file that holds one Status.
inline constexpr const char* sysfs_name = "sys";      // Stands in for /sys; also SYSFS_PATH.

// "trap" or "wrap": how MMIO stores are captured. Unset, the library chooses.
inline constexpr const char* capture_variable = "HCASIM_CAPTURE";
// When "1", a socket bound to the wildcard address is bound to loopback instead.
inline constexpr const char* loopback_variable = "HCASIM_LOOPBACK";
// When "1", the order of each provider call's accesses to queue memory is recorded.
inline constexpr const char* order_variable = "HCASIM_STORE_ORDER";

inline constexpr std::uint32_t version = 3;
inline constexpr std::size_t max_payload = 8192;

// Simulated time since the run began.
using Picoseconds = std::uint64_t;
inline constexpr Picoseconds never = ~Picoseconds{0};

// A file, by what fstat says of the program's descriptor, so that dup and fork keep its name.
// Device and event files are pipes or sockets that the simulator makes. It learns that the last
// descriptor has gone from the hang-up.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  friend auto operator<=>(const FileId&, const FileId&) = default;
};

enum class Operation : std::uint32_t {
  // First on a connection. `value` is `version`, `thread` the thread's id, and the descriptor
  // the process's /proc/self/mem, if it could be opened. `offset` tells the programs that one
  // process runs apart: it is the same for all threads, and changes with exec. A program's first
  // reply has a descriptor, which hangs up once the cards have no more use for its memory.
  hello,
  // The payload is a name in /dev/infiniband: "uverbs0" or "rdma_cm". The reply has a descriptor.
  open,
  // A write to `file`, whose bytes are the payload. If the command holds a descriptor (CREATE_CQ,
  // OPEN_XRCD, MIGRATE_ID), `named` is its file, or zeros for one that is not open.
  // The library copies the reply's payload to `address`. If the reply has a descriptor, the
  // library first puts its number at `descriptor_offset` in that payload.
  // A command never blocks: GET_EVENT gets EAGAIN, and the library waits for `file` to be readable.
  command,
  // A descriptor of `file` was closed. If it was the last, the reply follows the clean-up.
  close,
  // mmap of `value` bytes of `file` at `offset`. A reply with a descriptor means plain memory,
  // mapped from that descriptor's start (the clock page). Otherwise stores are captured.
  map,
  // The payload is Stores, in program order. Untimed, the reply comes once the device has settled.
  // The first `value` of them have been in a report.
  store,
  // The reply comes at time `value`. Untimed it comes at once, with the clock page up to date.
  sleep,
  // Timed only. Like `sleep`, but a DMA write to the process or an event for it ends the wait,
  // though not before the request's `now`. `value` may be `never`.
  wait,
  // A socket has started to listen.
  listen,
  // The thread's ProviderCall has returned. The payload is the Stores that it made, which the card
  // has yet to get. The reply comes at once, and neither takes nor tells the time. Any QueueMemory
  // is copied to the address `offset`.
  report,
};

struct Request {
  Operation operation = Operation::hello;
  std::uint32_t thread = 0;
  Picoseconds now = 0;  // Timed: the thread's own time. The request takes effect no earlier.
  FileId file;
  FileId named;
  std::uint64_t offset = 0;
  std::uint64_t value = 0;
  std::int64_t protection = 0;  // mmap's.
  std::uint64_t call = 0;       // The address of the thread's ProviderCall.
};

struct Reply {
  std::int32_t error = 0;  // An errno.
  std::uint32_t descriptor_offset = 0;
  Picoseconds now = 0;
  std::uint64_t address = 0;
};

struct Store {
  FileId file;
  std::uint64_t offset = 0;  // In the file: mmap's offset plus the place in the mapping.
  std::uint64_t value = 0;   // The bytes stored, as they would lie in memory.
  std::uint64_t size = 0;    // 1 to 8. A wider store comes as several.
};

// What the library adds to a thread's time. The simulator charges for stores and commands.
struct Costs {
  Picoseconds post_call = 0;    // For each post of sends.
  Picoseconds post_send = 0;    // For each work request, before the doorbell.
  Picoseconds post_return = 0;  // For each post of sends, after the doorbell.
  Picoseconds post_recv = 0;    // For each work request.
  Picoseconds poll = 0;         // For each completion.
  Picoseconds clock_read = 0;
};

// Written by the simulator, and mapped read-only by every process. In timed mode the simulator
// advances only while no connected thread runs.
struct Status {
  std::uint64_t timed = 0;
  Costs costs;
  std::atomic<Picoseconds> now = 0;
  // The device's next event, or `never`. A thread whose time passes it sleeps to catch up.
  std::atomic<Picoseconds> next_event = never;
  // By each of the first cards. It may lag.
  std::array<std::atomic<std::uint64_t>, 256> cqes_written{};
};

}  // namespace hcasim::hosting::protocol
