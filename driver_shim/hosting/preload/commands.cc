#include "driver_shim/hosting/preload/commands.h"

#include <fcntl.h>
#include <infiniband/verbs.h>
#include <poll.h>
#include <rdma/rdma_user_cm.h>

#include <csignal>
#include <cstddef>
#include <cstring>

#include "driver_shim/hosting/preload/connection.h"
#include "driver_shim/hosting/preload/mmio.h"
#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {
namespace {

struct DescriptorField {
  FileKind kind;
  std::uint32_t command;
  std::size_t offset;
};

constexpr std::size_t plain_header = sizeof(ib_uverbs_cmd_hdr);
constexpr std::size_t extended_header = plain_header + sizeof(ib_uverbs_ex_cmd_hdr);

constexpr std::array descriptor_fields{
    DescriptorField{FileKind::verbs, IB_USER_VERBS_CMD_CREATE_CQ,
                    plain_header + offsetof(ib_uverbs_create_cq, comp_channel)},
    DescriptorField{FileKind::verbs,
                    IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_CQ,
                    extended_header + offsetof(ib_uverbs_ex_create_cq, comp_channel)},
    DescriptorField{FileKind::verbs, IB_USER_VERBS_CMD_OPEN_XRCD,
                    plain_header + offsetof(ib_uverbs_open_xrcd, fd)},
    DescriptorField{FileKind::connection_manager, RDMA_USER_CM_CMD_MIGRATE_ID,
                    sizeof(rdma_ucm_cmd_hdr) + offsetof(rdma_ucm_migrate_id, fd)},
};

std::optional<std::uint32_t> word_at(std::span<const std::byte> command, std::size_t offset) {
  std::uint32_t word = 0;
  if (offset + sizeof word > command.size()) return std::nullopt;
  std::memcpy(&word, &command[offset], sizeof word);
  return word;
}

protocol::FileId named_file(FileKind kind, std::span<const std::byte> command) {
  for (const DescriptorField& field : descriptor_fields) {
    if (field.kind != kind || word_at(command, 0) != field.command) continue;
    const auto descriptor = static_cast<int>(word_at(command, field.offset).value_or(-1));
    return identify(descriptor).value_or(protocol::FileId{});
  }
  return {};
}

bool waits_for_event(int descriptor, const File& file, std::span<const std::byte> command) {
  return file.kind == FileKind::connection_manager &&
         word_at(command, 0) == RDMA_USER_CM_CMD_GET_EVENT &&
         (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0;
}

// The kernel would restart the write after a handler with SA_RESTART, but never restarts a poll.
// Which signal came is not known here, so any handler without the flag counts.
bool handlers_restart_calls() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    const bool is_handled = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
    if (is_handled && (action.sa_flags & SA_RESTART) == 0) return false;
  }
  return true;
}

bool await_event(int descriptor) {
  pollfd readable{.fd = descriptor, .events = POLLIN};
  return poll(&readable, 1, -1) >= 0 || handlers_restart_calls();
}

}  // namespace

ssize_t write_command(int descriptor, const File& file, const void* data, std::size_t size) {
  std::array<std::byte, protocol::max_payload> buffer;
  if (size > buffer.size()) return fail_with(EINVAL);
  const std::span command{buffer.data(), size};
  if (!copy_from_program(command, data)) return fail_with(EFAULT);
  send_stray_stores();

  const protocol::Request request{.operation = protocol::Operation::command,
                                  .file = file.id,
                                  .named = named_file(file.kind, command)};
  Answer answer = call(request, command);
  while (answer.reply.error == EAGAIN && waits_for_event(descriptor, file, command)) {
    if (!await_event(descriptor)) return fail_with(EINTR);
    answer = call(request, command);
  }
  if (answer.reply.error != 0) return fail_with(answer.reply.error);
  if (answer.descriptor >= 0) adopt_event_file(answer.descriptor);
  return static_cast<ssize_t>(size);
}

}  // namespace hcasim::hosting::preload
