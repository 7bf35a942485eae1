// Recording with -t causal. Runs are short, so the margins are wide; bench/causal.sh measures the accuracy.

#include <sys/syscall.h>

#include <csignal>

#include <tarry/base/text.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Causal : public ScratchTest {
 protected:
  static constexpr const char* kFlags = " -std=c++20 -pthread -I'" TARRY_TESTS_FOLDER "/../include/tarry' ";

  void build_with_points(const std::string& name, const std::string& flags = "") const { build(name, kFlags + flags); }
  Finished record(const std::string& arguments, const std::string& before = "") const {
    return run(before + " tarry record -t causal -f -o p.tarry " + arguments);
  }

  /// FILE:LINE
  std::string line_with(const std::string& file, const std::string& tag) const {
    return file + ":" + std::string(trim(succeed("grep -n '// " + tag + "$' " + file + " | cut -d: -f1")));
  }

  /// Throws if the line was not tried.
  static Report row_for(const Report& causal, const std::string& tag) {
    for (const Report& row : causal["rows"].items()) {
      if (row["text"].text().ends_with(tag)) return row;
    }
    throw std::runtime_error(tag + " is not in " + causal.dump());
  }

  /// In percent. Throws if it was not tried.
  static double gain(const Report& causal, const std::string& tag, double speedup) {
    for (const Report& point : row_for(causal, tag)["curve"].items()) {
      if (point["speedup"].fraction() == speedup) return 100 * point["gain"].fraction();
    }
    throw std::runtime_error(tag + " was not tried at that speed-up in " + causal.dump());
  }

  /// What a short run predicts for one line and one speed-up.
  double predict(const std::string& file, const std::string& tag, int percent, const std::string& command,
                 const std::string& before = "") const {
    const Finished finished = record(
        "--fixed-line " + line_with(file, tag) + " --fixed-speedup " + std::to_string(percent) + " --- " + command,
        before);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    return gain(report("causal"), tag, percent / 100.0);
  }

  /// Of the last recording. The truths of `join` and `lock` hold on two free cores, and are others on one.
  bool lacked_cores() const { return ::testing::Value(report("causal").codes(), Contains("busy-machine")); }

  void expect_empty_stage(const std::string& arguments, const std::string& code) const {
    record(arguments);
    EXPECT_THAT(report("causal", 3).codes(), Contains(code)) << arguments;
  }
};

TEST_F(Causal, AThreadThatLivesMillisecondsPaysOnlyUntilAnotherIsSlower) {
  build_with_points("join");
  const double predicted = predict("join.cpp", "knob: long", 100, "./join 3.5");
  if (lacked_cores()) GTEST_SKIP() << "two cores are not free";
  EXPECT_NEAR(predicted, 30, 14);
}

TEST_F(Causal, ThreadsThatShareACoreGetAWarning) {
  build_with_points("join");
  predict("join.cpp", "knob: long", 100, "./join 2", on_one_cpu());
  EXPECT_TRUE(lacked_cores());
}

TEST_F(Causal, WorkBesideASaturatedLockPaysLittle) {
  build_with_points("lock");
  EXPECT_NEAR(predict("lock.cpp", "knob: inside", 100, "./lock 3"), 67, 12);
  const double outside = predict("lock.cpp", "knob: outside", 50, "./lock 3");
  if (lacked_cores()) GTEST_SKIP() << "two cores are not free";
  EXPECT_NEAR(outside, 0, 14);
}

TEST_F(Causal, ALineThatWaitsLeadsWithoutPerfEvents) {
  build_with_points("pipeline");
  const Finished finished =
      run_denying({SYS_perf_event_open, SYS_ptrace}, "tarry record -t causal -o p.tarry ./pipeline 5");
  EXPECT_THAT(finished.errors, ::testing::ContainsRegex("95% interval[^\n]*\n[^\n]*pipeline.cpp[^\n]*\n +usleep"));
  const Report causal = report("causal");
  EXPECT_GT(gain(causal, "device", 0.5), 15);
  EXPECT_LT(causal["rows"][0]["cpu_share"].fraction(), 0.1);
  // Each point of its curve is a single experiment, so the slope through all of them is what can be checked.
  EXPECT_NEAR(100 * row_for(causal, "produce")["slope"]["gain"].fraction(), 0, 15);
  EXPECT_GT(report("hotspots --metric wait-time --by line")["rows"][0]["self"].number(), 1'000'000'000);

  succeed("tarry export --format coz -o p.coz p.tarry && tarry export --format coz-json -o p.jsonl p.tarry");
  EXPECT_EQ(report("causal p.coz")["rows"].dump(), report("causal p.jsonl")["rows"].dump());
  EXPECT_NEAR(gain(report("causal p.coz --source-root ."), "device", 0.5), gain(causal, "device", 0.5), 10);
  EXPECT_EQ(report("causal p.tarry p.tarry")["experiments"].number(), 2 * causal["experiments"].number());
}

TEST_F(Causal, LatencyIsOnTheVirtualClock) {
  build_with_points("latency");
  EXPECT_NEAR(predict("latency.cpp", "knob: handle", 100, "./latency 3.5"), 66, 20);
  EXPECT_EQ(report("causal")["rows"][0]["kind"].text(), "latency");
  EXPECT_NEAR(predict("latency.cpp", "knob: prepare", 100, "./latency 3.5"), 0, 25);
}

TEST_F(Causal, DelayPassesThroughEveryPrimitive) {
  build_with_points("handoff");
  for (const std::string via : {"condvar", "wait_for", "c11", "sem_t", "std_sem", "futex", "pipe", "epoll"}) {
    EXPECT_NEAR(predict("handoff.cpp", "knob: ping", 100, "./handoff 2.5", "VIA=" + via), 48, 18) << via;
  }
  succeed("rustc -O -g handoff.rs");
  EXPECT_NEAR(predict("handoff.rs", "knob: ping", 100, "./handoff 2.5"), 48, 18);
}

TEST_F(Causal, FollowsTheProgramWhereverItGoes) {
#ifdef __SANITIZE_ADDRESS__
  const std::string preload;  // A sanitized tarry would not start with it.
#else
  const std::string preload = "LD_PRELOAD=libjemalloc.so.2";
#endif
  succeed(std::string("clang++-19 -O2 -g -gsplit-dwarf -gz -fuse-ld=lld lifecycle.cpp -o lifecycle") + kFlags);
  for (const char* command : {"./lifecycle 3 fork", "sh -c './lifecycle 3 forkexec; true'", "./lifecycle 3 rare"}) {
    EXPECT_NEAR(predict("lifecycle.cpp", "hot", 100, command, preload), 75, 15) << command;
  }
  build_with_points("plug", "-shared -fPIC -o libplug.so");
  record("./lifecycle 1.5 dlopen");
  EXPECT_THAT(report("causal")["rows"][0]["file"].text(), HasSubstr("plug.cpp"));
  build_with_points("lifecycle");  // Clang would remove the memset.
  record("./lifecycle 1.5 memset");
  EXPECT_GT(gain(report("causal"), "libc call", 1), 85);
  EXPECT_EQ(record("./lifecycle 1 segv").output, "own handler\n");
}

TEST_F(Causal, ALoopInStepWithTheTickIsSampledFairly) {
  build_with_points("in_step");
  EXPECT_NEAR(predict("in_step.cpp", "most", 100, "./in_step 4"), 75, 12);
}

TEST_F(Causal, AGainCountsOnlyInItsPhase) {
  build_with_points("phases");
  record("./phases 6");
  const Report causal = report("causal");
  EXPECT_NEAR(gain(causal, "early", 1), 33, 13);
  EXPECT_NEAR(gain(causal, "late", 1), 67, 13);
  EXPECT_FALSE(lacked_cores());
  EXPECT_NEAR(predict("phases.cpp", "early", 100, "./phases 6"), 33, 13);
}

TEST_F(Causal, TimeWithoutExperimentsCountsOnceInAPhasesShare) {
  write("slow_start.cpp", R"(#include <coz.h>
#include "knobs.h"
int main() {
  for (const auto end = now_ns() + 2'000'000'000; now_ns() < end;) BURN(400'000);
  for (const auto end = now_ns() + 4'000'000'000; now_ns() < end;) {
    BURN(400'001);  // loop
    COZ_PROGRESS;
  }
})");
  build_with_points("slow_start");
  record("./slow_start");
  EXPECT_NEAR(row_for(report("causal"), "loop")["phase_share"].fraction(), 0.67, 0.1);
}

TEST_F(Causal, ProgressNeedsNoRebuild) {
  build("server", "-g0");
  record("--progress respond --by function --time-limit 4s ./server 0");
  const Report by_function = report("causal");
  EXPECT_EQ(by_function["rows"][0]["name"].text(), "respond()");
  EXPECT_NEAR(by_function["rows"][0]["slope"]["gain"].fraction(), 0.75, 0.2);

  build_with_points("lifecycle");
  const std::string place = line_with("lifecycle.cpp", "round");
  record("--progress " + place + " --fixed-line " + line_with("lifecycle.cpp", "hot") + " ./lifecycle 1.5 noprogress");
  EXPECT_EQ(report("causal")["rows"][0]["point"].text(), place);
  EXPECT_THAT(record("--progress missing ./lifecycle 0.1").errors, HasSubstr("has code for --progress missing"));
}

TEST_F(Causal, ShortProgramsAreTimedAsAWhole) {
  write("brief.cpp", "#include \"knobs.h\"\nint main() {\nBURN(30'000'000);  // most\nBURN(10'000'000);  // rest\n}");
  build("brief");
  record("--repeat 50 --fixed-speedup 100 ./brief");
  const Report causal = report("causal");
  EXPECT_EQ(causal["rows"][0]["point"].text(), "end-to-end");
  EXPECT_NEAR(gain(causal, "most", 1), 75, 18);

  EXPECT_EQ(record("--repeat 9 -- sh -c 'echo x >>runs; test $(wc -l <runs) -lt 3 || exit 7'").status, 7);
  EXPECT_EQ(read("runs"), "x\nx\nx\n");
  EXPECT_EQ(record("--repeat 3 ./missing").status, 127);
  EXPECT_EQ(record("--repeat 1000 --time-limit 200ms sleep 0.05").status, 0);
}

TEST_F(Causal, ATerminalShowsTheLeaderAndCtrlCLosesNothing) {
  build_with_points("lifecycle");
  // It ends after a few experiments, and a small speed-up would say little about removal.
  Process tarry(folder(), "exec tarry record -t causal --fixed-speedup 100 -o p.tarry ./lifecycle 60",
                Process::Terminal);
  ASSERT_TRUE(tarry.shows(line_with("lifecycle.cpp", "hot") + " leads"));
  // One experiment has 40 samples, which leaves its gain open by some 20 points.
  ASSERT_TRUE(eventually([&] {
    const Finished so_far = run("sleep 0.5; tarry causal --json");
    return so_far.status == 0 && Report(so_far.output)["experiments"].number() >= 16;
  }));
  tarry.type("\x03");
  EXPECT_EQ(tarry.wait().status, 130);
  EXPECT_GT(gain(report("causal"), "hot", 1), 50);
}

TEST_F(Causal, NamesTheFirstEmptyStage) {
  build_with_points("lifecycle");
  write("idle.c", "#include <unistd.h>\nint main() { alarm(1); pause(); }");
  succeed("gcc -g idle.c -o idle");
  expect_empty_stage("--delay 100ms --time-limit 100ms ./idle", "no-samples");
  expect_empty_stage("-b %other% ./lifecycle 0.2", "none-in-scope");
  expect_empty_stage("-s %other% ./lifecycle 0.2", "none-in-scope");
  expect_empty_stage("./lifecycle 0.2 noprogress", "no-progress-point");
  expect_empty_stage("./lifecycle 0.2", "too-short");
  write("once.cpp", "#include <coz.h>\n#include \"knobs.h\"\nint main() { COZ_PROGRESS; BURN(300'000'000); }");
  build_with_points("once");
  expect_empty_stage("./once", "too-few-visits");
  succeed("strip -g lifecycle");
  expect_empty_stage("./lifecycle 0.2", "no-line-tables");
  succeed("tarry record -t alloc -f -o p.tarry ./lifecycle 0");
  EXPECT_THAT(report("causal", 3).codes(), Contains("no-experiments"));
}

TEST_F(Causal, CodeThatTheCompilerGaveNoLineIsPointedOut) {
  write("merged.c", "int main() {\n#line 0\nfor (volatile long i = 0; i < 200000000; ++i) {}\n}");
  succeed("clang-19 -w -g merged.c -o merged");
  EXPECT_THAT(record("./merged").errors, HasSubstr("code-without-lines"));
  EXPECT_THAT(record("--by function ./merged").errors, Not(HasSubstr("code-without-lines")));
}

TEST_F(Causal, TheHeaderServesCAndNeedsNoProfiler) {
  write("plain.c",
        "#include <tarry/coz.h>\nint main(void) { COZ_PRE_BLOCK; COZ_POST_BLOCK(1); COZ_CATCH_UP; "
        "COZ_BEGIN(\"a\"); COZ_END(\"a\"); COZ_PROGRESS; return 0; }\n");
  succeed("gcc -std=c89 -Wall -Wextra -pedantic -Werror -I'" TARRY_TESTS_FOLDER
          "/../include' plain.c -o plain && ./plain");
  EXPECT_EQ(record("./plain").status, 0);
}

TEST_F(Causal, AWaitForAChildsOutputIsNoCandidateAndEveryRunEnds) {
  write("piped.c", R"(#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
int main() {
  int ends[2];
  char text[64];
  if (pipe(ends) == 0 && fork() == 0) {
    dup2(ends[1], 1);
    for (volatile long i = 0; i < 30000000; ++i) {}  // WORK
    return puts("done") < 0;
  }
  return read(ends[0], text, sizeof text) <= 0 || wait(0) < 0;
})");
  succeed("gcc -g piped.c -o piped");
  EXPECT_EQ(record("--repeat 12 --fixed-speedup 100 ./piped").status, 0);
  const Report rows = report("causal")["rows"];
  EXPECT_THAT(rows.texts("text"), Contains(HasSubstr("WORK")));
  for (const Report& row : rows.items()) EXPECT_EQ(row["wait_share"].fraction(), 0) << row.dump();
}

TEST_F(Causal, AStrictCProgramMayResetEverySignal) {
  write("reset.c",
        "#include <signal.h>\nint main(void) { for (int i = 1; i < 65; ++i) signal(i, SIG_DFL);"
        "for (volatile long i = 0; i < 50000000; ++i) {} }");
  succeed("gcc -std=c11 -g reset.c -o reset");
  EXPECT_EQ(record("./reset").status, 0);
}

}  // namespace
}  // namespace tarry::testing
