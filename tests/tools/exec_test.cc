// The exec command as a launcher of programs. tests/exec has what they do with the cards.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

TEST_CASE_METHOD(Workspace, "exec passes on arguments, streams and the status") {
  write("input", "typed");
  const Finished run = finish(start(
      {HCASIM_COMMAND, "exec", "--", "sh", "-c",
       "cat; printf '<%s>' \"$@\"; echo complaint >&2; exit 3", "sh", "", "--", "[a,b]", "--help"},
      "input"));
  CHECK(run.status == 3);
  CHECK(run.out == "typed<><--><[a,b]><--help>");
  CHECK(run.err == "complaint\n");
  CHECK(fs::is_empty(path("tmp")));
}

TEST_CASE_METHOD(Workspace, "a program inherits descriptors and signals as it would without exec") {
  write("report", "ls /proc/self/fd; ulimit -n; grep -E '^Sig(Ign|Blk)' /proc/self/status");
  const auto report = [this](const std::string& launcher) {
    return finish(start({"sh", "-c",
                         "trap '' HUP; ulimit -Sn 100; exec " + launcher + " sh report 7<report",
                         HCASIM_COMMAND}))
        .out;
  };
  const std::string direct = report("");
  CHECK_THAT(direct, Contains("7\n"));
  CHECK(report("\"$0\" exec --out out --pcap --") == direct);
}

TEST_CASE_METHOD(Workspace, "a program's death by a signal is told as a shell would") {
  const Finished run = hcasim({"exec", "--", "sh", "-c", "kill -KILL $$"});
  CHECK(run.status == 128 + SIGKILL);
  CHECK(run.err == "hcasim: the program was killed by signal 9 (Killed)\n");
}

TEST_CASE_METHOD(Workspace, "a program that cannot be hosted is refused, with the reason") {
  write("text", "true");
  write("orphan", "#!/no/such/shell");
  fs::permissions(path("orphan"), fs::perms::owner_all);
  fs::copy("/bin/true", path("privileged"));
  fs::permissions(path("privileged"), fs::perms::owner_all | fs::perms::set_uid);
  const auto [program, status, reason] = GENERATE(table<std::string, int, std::string>({
      {"no-such-program", 127, "cannot run no-such-program: program not found"},
      {"./orphan", 127, "its interpreter was not found"},
      {"./text", 126, "not an executable file"},
      {"./privileged", 125, "setuid"},
      {STATIC_PROGRAM, 125, "statically linked"},
  }));
  const Finished run = hcasim({"exec", "--", program});
  CHECK(run.status == status);
  CHECK_THAT(run.err, Contains(reason));
}

// Tagged to keep it from the sanitizers, whose own checks need descriptors.
TEST_CASE_METHOD(Workspace, "a lack of descriptors is named, wherever it strikes", "[slow]") {
  const std::string limit = std::to_string(GENERATE(range(8, 12)));
  const Finished run = finish(
      start({"sh", "-c", "ulimit -n " + limit + "; exec \"$0\" exec -- true", HCASIM_COMMAND}));
  CAPTURE(limit, run.err);
  const bool is_named = run.err.find("Too many open files") != std::string::npos;
  CHECK(run.status == (is_named ? 125 : 0));
}

TEST_CASE_METHOD(Workspace, "exec needs its library beside it, in a folder of any name") {
  const fs::path command = HCASIM_COMMAND;
  fs::create_directory(path("a b:c"));
  fs::copy(command, path("a b:c"));
  const std::vector<std::string> run{"a b:c/hcasim", "exec", "--", "cat", "/proc/self/maps"};
  const Finished alone = finish(start(run));
  CHECK(alone.status == 125);
  CHECK_THAT(alone.err, Contains("must be there, or beside hcasim"));

  fs::copy(command.parent_path() / "libhcasim_preload.so", path("a b:c"));
  CHECK_THAT(finish(start(run)).out, Contains("a b:c/libhcasim_preload.so"));
}

TEST_CASE_METHOD(Workspace, "the program starts once the server listens, and both are awaited") {
  write("server.py", R"(
import pathlib, socket, sys, time
listener = socket.socket()
listener.bind(("127.0.0.1", 0))
pathlib.Path("port").write_text(str(listener.getsockname()[1]))
listener.listen()
listener.accept()[0].recv(1)
time.sleep(0.2)
print("served")
sys.exit(4)
)");
  const Finished run = hcasim({"exec", "--server", "/usr/bin/python3 server.py", "--", "bash", "-c",
                               ": </dev/tcp/127.0.0.1/$(cat port)"});
  CHECK(run.status == 0);
  CHECK(run.out == "served\n");
  CHECK(run.err == "hcasim: the --server command exited with status 4\n");
}

TEST_CASE_METHOD(Workspace, "a server that ends before it listens fails the run") {
  const std::string status = GENERATE("0", "7");
  const Finished run = hcasim({"exec", "--server", "exit " + status, "--", "echo", "started"});
  CHECK(run.status == 125);
  CHECK(run.out.empty());
  CHECK_THAT(run.err, Contains("exited with status " + status + " before it listened"));
}

TEST_CASE_METHOD(Workspace, "a failed program does not leave exec waiting for its server",
                 "[slow]") {
  write("server.py", "import socket\nsocket.create_server(('127.0.0.1', 0)).accept()");
  const Finished run = hcasim({"exec", "--server", "/usr/bin/python3 server.py", "--", "false"});
  CHECK(run.status == 1);
  CHECK_THAT(run.err, Contains("ending the --server command"));
}

TEST_CASE_METHOD(Workspace, "exec writes one point, with the faults that never struck") {
  write("s.yaml", "nodes: {only: {device: connectx3}}\nfaults: [drop: {nth: 2}]");
  const Finished run =
      hcasim({"exec", "--scenario", "s.yaml", "--out", "out", "--pcap", "--", "/bin/false"});
  CHECK(run.status == 1);
  CHECK_THAT(run.err, Contains("never struck"));
  CHECK(has("out/point-0/wire.pcap"));

  const auto results = nlohmann::json::parse(read("out/results.json"));
  CHECK(results["name"] == "false");
  CHECK(results["passed"] == false);
  REQUIRE(results["points"].size() == 1);
  CHECK(results["points"][0]["exit_status"] == 1);
  CHECK(results["points"][0]["metrics"]["packets"] == 0);
  CHECK(results["points"][0]["notes"].size() == 1);
  CHECK(hcasim({"exec", "--quiet", "--scenario", "s.yaml", "--", "true"}).err.empty());
}

TEST_CASE_METHOD(Workspace,
                 "a scenario's nodes become the cards, and its faults fail their verbs") {
  write("s.yaml", R"(
nodes: {a: {device: connectx3}, b: {device: connectx3}, c: {device: connectx3}}
faults:
  - fail_verb: {node: c, verb: ibv_query_port, nth: 2, error: EIO}
  - fail_verb: {node: a, verb: reg_mr}
)");
  const Finished run = hcasim(
      {"exec", "--scenario", "s.yaml", "--", "sh", "-c",
       "for i in 1 2 3; do ibv_devinfo -d mlx4_2 >/dev/null && echo up || echo failed; done"});
  CHECK(run.out == "up\nfailed\nup\n");
  CHECK_THAT(run.err, Contains("fewer calls of reg_mr on a") && !Contains("calls of query_port"));
}

TEST_CASE_METHOD(Workspace, "a card that fails at once is still listed, and the other works") {
  write("s.yaml", R"(
nodes: {a: {device: connectx3}, b: {device: connectx3}}
faults: [device_fatal: {node: a}]
)");
  const Finished run = hcasim({"exec", "--scenario", "s.yaml", "--", "sh", "-c",
                               "ibv_devices | grep -c mlx4; for i in 0 1; do ibv_devinfo -d "
                               "mlx4_$i >/dev/null && echo up || echo failed; done"});
  CHECK(run.out == "2\nfailed\nup\n");
}

TEST_CASE_METHOD(Workspace, "a key that a card refuses is explained, unless exec is quiet") {
  const Finished told = hcasim({"exec", "--", VERBS_CASES, "--warn", "NoTests", "a bad lkey*"});
  CHECK(told.status == 0);
  CHECK_THAT(told.err, Catch::StartsWith("hcasim: mlx4_") && Contains(" refused key 0x"));
  const Finished quiet = hcasim({"exec", "-q", "--", VERBS_CASES, "a bad lkey*"});
  CHECK(quiet.status == 0);
  CHECK(quiet.err.empty());
}

}  // namespace
}  // namespace hcasim::test
