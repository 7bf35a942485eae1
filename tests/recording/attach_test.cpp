// Recording a process that is already running.

#include <sys/syscall.h>

#include <csignal>

#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Attach : public RecordingTest {
 protected:
  /// Returns the `record` command for it, without an ending.
  std::string start(const std::string& program, const std::string& arguments = "", const std::string& flags = "") {
    build(program, "-pthread " + flags);
    target_ = std::make_unique<Process>(folder(), "exec ./" + program + " " + arguments);
    EXPECT_TRUE(eventually([&] { return state("comm") == program + "\n"; }));
    return "tarry record -f -o p.tarry --pid " + std::to_string(target_->pid());
  }

  std::string state(const std::string& file) const {
    return read_file("/proc/" + std::to_string(target_->pid()) + "/" + file).value_or("");
  }

  void expect_it_runs_on() const {
    EXPECT_TRUE(eventually([&] { return state("status").find("TracerPid:\t0\n") != std::string::npos; }));
    const std::string before = state("schedstat");
    EXPECT_TRUE(eventually([&] { return state("schedstat") != before; }));
    EXPECT_TRUE(is_running(target_->pid()));
  }

  void expect_the_servers_shares() const {
    const Report hotspots = report("hotspots");
    EXPECT_NEAR(hotspots.total_share("parse"), 25, 5);
    EXPECT_NEAR(hotspots.total_share("respond"), 75, 5);
  }

  std::unique_ptr<Process> target_;
};

TEST_F(Attach, GivesTheTrueSharesAndLeavesItRunning) {
  const std::string command = start("server") + " --time-limit 3s";
  succeed("rm server && cp /bin/true server");
  succeed(command);
  expect_the_servers_shares();
  EXPECT_EQ(run_denying({SYS_perf_event_open}, command + " --sampler stop").status, 0);
  expect_the_servers_shares();
  expect_it_runs_on();
}

TEST_F(Attach, SeesTheStartOfABurstOnTheCpuThatItShares) {
  if (run("uname -r | sed '1i 6.12' | sort -CV").status != 0) GTEST_SKIP() << "time slices are fixed before Linux 6.12";
  build("server");
  run_denying({SYS_perf_event_open}, on_one_cpu() + "tarry record --sampler stop -o p.tarry --time-limit 4s ./server");
  expect_the_servers_shares();
}

TEST_F(Attach, NoEndOfTarryHarmsIt) {
  const std::string command = start("server");
  for (const char* flags : {"", " -t wall", " --sampler stop"}) {
    for (const int signal : {SIGINT, SIGKILL}) {
      succeed("rm -f p.tarry");
      Process tarry(folder(), "exec " + command + flags);
      ASSERT_TRUE(eventually([&] { return run("tarry hotspots p.tarry").status == 0; }));
      kill(tarry.pid(), signal);
      EXPECT_EQ(tarry.wait().status, signal == SIGINT ? 0 : 137);
      expect_it_runs_on();
    }
  }
}

TEST_F(Attach, ABlockedWriteIsReadAndLeftWhole) {
  // The reader holds back until tarry has gone, so the one write is under way all that time.
  write("big.cpp",
        "#include <unistd.h>\nchar data[1 << 20];\n"
        "int main() { return write(1, data, sizeof data) == sizeof data ? 0 : 1; }");
  build("big", "-fno-omit-frame-pointer");
  Process pipeline(folder(),
                   "(./big & echo $! >pid; wait $!; echo $? >status) | "
                   "(until [ -e go ]; do sleep 0.05; done; wc -c)");
  ASSERT_TRUE(eventually([&] { return exists("pid") && !read("pid").empty(); }));
  succeed("tarry record -t wall --time-limit 300ms -o p.tarry --pid $(cat pid) && touch go");
  EXPECT_EQ(pipeline.wait().output, "1048576\n");
  EXPECT_EQ(read("status"), "0\n");
  EXPECT_GT(folded().share({"_start", "main", "[blocked: file]"}), 90);
}

TEST_F(Attach, DoesNotRestartATimeout) {
  write("patient.cpp", R"(#include <sys/epoll.h>
#include <sys/resource.h>
int main() {
  epoll_event event;
  rusage before, after;
  getrusage(RUSAGE_SELF, &before);
  const int ready = epoll_wait(epoll_create1(0), &event, 1, 1000);
  getrusage(RUSAGE_SELF, &after);
  return ready != 0 || after.ru_nvcsw != before.ru_nvcsw + 1;
})");
  succeed(start("patient", "", "-O0") + " -t wall");
  EXPECT_EQ(target_->wait().status, 0);
  EXPECT_GT(folded().share({"_start", "main", "[blocked: poll]"}), 90);
}

TEST_F(Attach, ManyThreadsFitFewDescriptorsOrGetTheWayOut) {
  const std::string command = start("idlers", "300 60") + " -t wall --time-limit 300ms";
  ASSERT_TRUE(eventually([&] { return state("status").find("Threads:\t301\n") != std::string::npos; }));
  succeed("ulimit -n " + std::to_string(301 * sysconf(_SC_NPROCESSORS_ONLN) + 400) + "; " + command);
  EXPECT_GT(folded().share({"idle", "[blocked: sleep]"}), 95);
  EXPECT_THAT(run("ulimit -n 256; " + command).errors, HasSubstr("ulimit -n"));
}

TEST_F(Attach, FollowsNewProcessesAndEndsWithIt) {
  build("split");
  for (const std::string flags : {"", " -t wall"}) {
    succeed("rm -f p.tarry");
    const Process shell(folder(), "until [ -s p.tarry ]; do sleep 0.05; done; ./split; exit");
    succeed("tarry record -o p.tarry --pid " + std::to_string(shell.pid()) + flags);
    EXPECT_NEAR(report("hotspots --thread split --metric cpu-time").total_share("half"), 50, 5);
  }
}

TEST_F(Attach, RecordsOnlyTheChosenThread) {
  const std::string command = start("waits", "60000") + " --time-limit 500ms --thread 'mix*'";
  for (const char* flags : {"", " -t wall"}) {
    succeed(command + flags);
    EXPECT_THAT(report("hotspots --by thread")["rows"].texts("name"), ElementsAre("mixed"));
  }
}

TEST_F(Attach, PausedTimeIsLeftOut) {
  const std::string command = start("server", "0");
  for (const char* flags : {"", " -t wall"}) {
    Process tarry(folder(), "exec " + command + flags, Process::Terminal);
    ASSERT_TRUE(tarry.shows("samples"));
    tarry.type("\n");
    ASSERT_TRUE(tarry.shows(", paused"));
    sleep(1);
    kill(tarry.pid(), SIGUSR1);
    usleep(300'000);
    tarry.type("\x03");
    EXPECT_EQ(tarry.wait().status, 0);
    const Report hotspots = report("hotspots --bucket-ms 100");
    EXPECT_THAT(hotspots.codes(), Contains("paused"));
    std::vector<uint64_t> steps;
    for (const Report& step : hotspots["timeline"]["totals"].items()) steps.push_back(step.number());
    EXPECT_GE(std::ranges::count(steps, 0), 8);
    EXPECT_THAT(steps, Each(::testing::Lt(200'000'000)));
  }
}

TEST_F(Attach, ANameMustBeUnambiguous) {
  build("server");
  const std::string name = "srv" + std::to_string(getpid());
  const std::string command = "tarry record -f -o p.tarry --time-limit 200ms --name " + name;
  succeed("cp server " + name);
  EXPECT_THAT(run(command).errors, HasSubstr("is named " + name));
  const Process first(folder(), "exec ./" + name);
  EXPECT_TRUE(eventually([&] { return run(command).status == 0; }));
  const Process second(folder(), "exec ./" + name);
  EXPECT_TRUE(eventually([&] { return run(command).status == 2; }));
}

TEST_F(Attach, ATerminalOffersProcesses) {
  start("server", "0");
  Process tarry(folder(), "exec tarry record", Process::Terminal);
  EXPECT_TRUE(tarry.shows(std::to_string(target_->pid())));
  ASSERT_TRUE(tarry.shows("Record which"));
  tarry.type("\n");
  EXPECT_EQ(tarry.wait().status, 2);
}

}  // namespace
}  // namespace tarry::testing
