#pragma once

#include <sys/socket.h>

#include <array>
#include <cstring>

// A message between the library and the server may carry one file descriptor.
namespace hcasim::hosting {

// A message's control data.
struct alignas(cmsghdr) DescriptorSpace {
  std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

// `space` must last until the message is sent.
inline void attach_descriptor(msghdr& message, DescriptorSpace& space, int descriptor) {
  message.msg_control = &space;
  message.msg_controllen = sizeof space;
  cmsghdr* rights = CMSG_FIRSTHDR(&message);
  rights->cmsg_len = CMSG_LEN(sizeof descriptor);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
}

// -1 if none came.
inline int attached_descriptor(const msghdr& message) {
  const cmsghdr* rights = CMSG_FIRSTHDR(&message);
  if (rights == nullptr || rights->cmsg_type != SCM_RIGHTS) return -1;
  int descriptor = -1;
  std::memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
  return descriptor;
}

}  // namespace hcasim::hosting
