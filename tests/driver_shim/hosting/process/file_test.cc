// The kernel's files, as a program sees them.
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <filesystem>
#include <fstream>

#include "tests/driver_shim/hosting/process/support.h"

namespace hcasim::test {
namespace {

TEST_CASE("sysfs and the device files are at their usual paths") {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator{"/sys/class/infiniband"}) {
    names.insert(entry.path().filename());
  }
  CHECK(names == std::set<std::string>{"mlx4_0", "mlx4_1"});

  std::string state;
  std::getline(std::ifstream{"/sys/class/infiniband/mlx4_1/ports/1/state"}, state);
  CHECK(state == "4: ACTIVE");

  struct stat about {};
  REQUIRE(stat("/dev/infiniband/uverbs1", &about) == 0);
  CHECK(S_ISCHR(about.st_mode));
  CHECK(about.st_rdev == makedev(231, 193));
  CHECK(access("/dev/infiniband/rdma_cm", R_OK | W_OK) == 0);
  CHECK(access("/dev/infiniband/uverbs2", F_OK) == -1);
  CHECK(open("/dev/infiniband/uverbs2", O_RDWR) == -1);
  CHECK(errno == ENOENT);
}

TEST_CASE("a device file has the flags that it was opened with") {
  const int flags = GENERATE(0, O_CLOEXEC, O_NONBLOCK);
  const int file = open("/dev/infiniband/rdma_cm", O_RDWR | flags);
  REQUIRE(file >= 0);
  CHECK(fcntl(file, F_GETFD) == (flags == O_CLOEXEC ? FD_CLOEXEC : 0));
  CHECK((fcntl(file, F_GETFL) & O_NONBLOCK) == (flags & O_NONBLOCK));
  close(file);
}

TEST_CASE_METHOD(Hosts, "a copy of a descriptor serves once the first is closed", "[debugged]") {
  for (ibv_context* context : {client.card.context(), server.card.context()}) {
    const int copy = dup(context->cmd_fd);
    REQUIRE(close(std::exchange(context->cmd_fd, copy)) == 0);
  }
  ring_every_doorbell(*this);
}

TEST_CASE_METHOD(Hosts, "a program may close descriptors that it knows nothing of") {
  CHECK(status_of([] {
          Hosts hosts;
          closefrom(100);
          ring_every_doorbell(hosts);
          return 0;
        }) == 0);
}

TEST_CASE("a program that only polls ends when the simulator hangs up") {
  CHECK(status_of([] {
          Hosts hosts;
          ibv_cq* cq = ibv_create_cq(hosts.client.card.context(), 1, nullptr, nullptr, 0);
          // The library's sockets have high numbers.
          for (int descriptor = 100; descriptor < 1024; ++descriptor) {
            shutdown(descriptor, SHUT_RDWR);
          }
          ibv_wc completion{};
          for (int turn = 0; turn < 10'000; ++turn) ibv_poll_cq(cq, 1, &completion);
          _exit(0);
          return 0;
        }) == 125);
}

TEST_CASE_METHOD(Hosts, "a doorbell page can be mapped through syscall(), as UCX's hooks do") {
  const long file = client.card.context()->cmd_fd;
  const long page = syscall(SYS_mmap, 0L, page_size, PROT_WRITE, MAP_SHARED, file, 0L);
  REQUIRE(page != -1);
  CHECK(syscall(SYS_munmap, page, page_size) == 0);
  CHECK(syscall(SYS_munmap, page + 1, page_size) == -1);
  CHECK(errno == EINVAL);
  ring_every_doorbell(*this);
}

TEST_CASE("on request, a server's wildcard address becomes loopback") {
  // Nothing listens, so the socket is out of reach even if this fails.
  const char* script =
      "HCASIM_LOOPBACK=1 /usr/bin/python3 -c '"
      "import socket\n"
      "server = socket.socket()\n"
      "server.bind((\"\", 0))\n"
      "assert server.getsockname()[0] == \"127.0.0.1\"'";
  CHECK(std::system(script) == 0);
}

TEST_CASE("the run's folder is closed to other users") {
  const char* folder = std::getenv("HCASIM_EXEC_FOLDER");
  REQUIRE(folder != nullptr);
  struct stat about {};
  REQUIRE(stat(folder, &about) == 0);
  CHECK(about.st_uid == geteuid());
  CHECK((about.st_mode & (S_IRWXG | S_IRWXO)) == 0);
}

}  // namespace
}  // namespace hcasim::test
