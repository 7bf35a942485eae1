// Every way of ending leaves a profile that opens, with names.

#include <csignal>

#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Endings : public RecordingTest {
 protected:
  /// A server in the background of a shell, which is the hardest kind of process to end: it ignores SIGINT.
  static constexpr const char* kRecordServers =
      "exec tarry record -o p.tarry -- sh -c './server 1 & echo $! > child; echo $$ > first; exec ./server 1'";

  Endings() { build("server"); }

  pid_t pid_in(const std::string& file) const {
    EXPECT_TRUE(eventually([&] { return read(file).ends_with('\n'); }));
    return std::stoi(read(file));
  }

  void await_samples() const {
    EXPECT_TRUE(eventually([&] {
      const Finished finished = run("tarry toc p.tarry --json");
      return finished.status == 0 && Report(finished.output)["samples"].number() >= 300;
    }));
  }

  void expect_named_profile(const std::string& ending) const {
    succeed("rm server");
    EXPECT_NEAR(report("hotspots").total_share("respond"), 75, 12);
    EXPECT_THAT(report("annotate --function respond")["instructions"].texts("text"), Contains(HasSubstr("mul")));
    EXPECT_EQ(report("toc")["ending"].text(), ending);
  }

  void expect_no_process_left() const {
    EXPECT_FALSE(is_running(pid_in("first")));
    EXPECT_FALSE(is_running(pid_in("child")));
  }
};

TEST_F(Endings, ExitStatusAndStreamsAreThePrograms) {
  const Finished finished =
      run("echo hello | tarry record -e GREETED=world -o p.tarry -- sh -c 'cat; echo $GREETED; exit 7'");
  EXPECT_EQ(finished.status, 7);
  EXPECT_EQ(finished.output, "hello\nworld\n");
  EXPECT_THAT(finished.errors, HasSubstr("exited with status 7"));
}

TEST_F(Endings, Crash) {
  build("crash");
  EXPECT_EQ(run("ulimit -c 0; tarry record -o p.tarry -- ./crash").status, 128 + SIGSEGV);
  EXPECT_GT(report("hotspots").total_share("last_words"), 90);
  EXPECT_EQ(report("toc")["ending"].text(), "killed by SIGSEGV");
}

TEST_F(Endings, CtrlCAtATerminalThatShowsALiveLine) {
  Process tarry(folder(), kRecordServers, Process::Terminal);
  EXPECT_TRUE(tarry.shows("tarry: 0."));
  EXPECT_TRUE(tarry.shows(" samples"));
  await_samples();
  tarry.type("\x03");
  const Finished finished = tarry.wait();
  EXPECT_EQ(finished.status, 128 + SIGINT);
  EXPECT_THAT(finished.output, HasSubstr("respond"));
  expect_no_process_left();
  expect_named_profile("stopped by SIGINT");
}

TEST_F(Endings, SigtermOfTarry) {
  Process tarry(folder(), kRecordServers);
  await_samples();
  kill(tarry.pid(), SIGTERM);
  EXPECT_EQ(tarry.wait().status, 128 + SIGTERM);
  expect_no_process_left();
  expect_named_profile("stopped by SIGTERM");
}

TEST_F(Endings, TimeLimitEndsEvenAProgramThatIgnoresSignalsAndLeavesItsSession) {
  Process tarry(folder(),
                "exec tarry record -o p.tarry --time-limit 1s -- sh -c 'trap \"\" TERM INT; "
                "(setsid ./server 1 & echo $! > child); echo $$ > first; exec ./server 1'");
  EXPECT_EQ(tarry.wait().status, 0);
  expect_no_process_left();
  expect_named_profile("stopped at the time limit");
}

TEST_F(Endings, SigkillOfTheProgram) {
  Process tarry(folder(), kRecordServers);
  await_samples();
  kill(pid_in("first"), SIGKILL);
  const Finished finished = tarry.wait();
  EXPECT_EQ(finished.status, 128 + SIGKILL);
  EXPECT_THAT(finished.errors, HasSubstr("left 1 process running"));
  expect_named_profile("killed by SIGKILL");
}

TEST_F(Endings, SigkillOfTarry) {
  Process tarry(folder(), kRecordServers);
  await_samples();
  const pid_t recorder = parent_of(pid_in("first"));
  kill(tarry.pid(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return !is_running(recorder); }));
  expect_no_process_left();
  expect_named_profile("stopped when tarry was killed");
}

TEST_F(Endings, SigkillOfTheRecorderProcess) {
  Process tarry(folder(), kRecordServers);
  await_samples();
  const pid_t recorder = parent_of(pid_in("first"));
  kill(recorder, SIGKILL);
  EXPECT_TRUE(eventually([&] { return parent_of(pid_in("first")) != recorder; }));
  succeed("sleep 0.2");
  EXPECT_TRUE(is_running(pid_in("first")));
  EXPECT_TRUE(is_running(tarry.pid()));
  kill(pid_in("child"), SIGKILL);
  kill(tarry.pid(), SIGTERM);
  EXPECT_EQ(tarry.wait().status, 125);
  EXPECT_TRUE(eventually([&] { return !is_running(pid_in("first")); }));
  EXPECT_THAT(report("hotspots").codes(), Contains("unfinished"));
  expect_named_profile("");
}

TEST_F(Endings, AFullDiskKeepsWhatWasWrittenAndLetsTheProgramFinish) {
  const Finished finished = run(
      "(ulimit -f 12; tarry record -o p.tarry --rate 4000 -- sh -c 'timeout 2 ./server 0; echo finished') 2>&1 | cat; "
      "exit ${PIPESTATUS[0]}");
  EXPECT_EQ(finished.status, 125);
  EXPECT_THAT(finished.output, HasSubstr("cannot write p.tarry"));
  EXPECT_THAT(finished.output, HasSubstr("finished\n"));
  EXPECT_GT(report("hotspots").total_share("respond"), 50);
}

TEST_F(Endings, AProgramThatDeletesTheProfileDoesNotLoseIt) {
  record("sh -c 'rm p.tarry; exec ./server 1'", "--time-limit 500ms");
  expect_named_profile("stopped at the time limit");
}

TEST_F(Endings, AClosedStandardErrorDoesNotHideTheStatus) {
  EXPECT_EQ(run("tarry record -o p.tarry -- sh -c 'sleep 0.2; exit 7' 2>&1 | true; exit ${PIPESTATUS[0]}").status, 7);
}

TEST_F(Endings, DelayLeavesOutTheStart) {
  build("split");
  record("sh -c './split 5; exec ./server 1'", "--delay 500 --time-limit 500ms");
  const Report hotspots = report("hotspots");
  EXPECT_FALSE(hotspots.has_row("half"));
  EXPECT_GT(hotspots.total_share("handle_request"), 90);
  EXPECT_LE(hotspots["samples"].number(), 600);
}

}  // namespace
}  // namespace tarry::testing
