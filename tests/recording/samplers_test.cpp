// CPU time from each sampler, against the program's own clock and the kernel's totals.

#include <tests/support/each_user_test.h>

namespace tarry::testing {
namespace {

class Samplers : public EachUserTest {
 protected:
  /// Enough for a standard error of about one point.
  std::string milliseconds() const { return uses_timer() ? " 6000" : " 2000"; }
};
INSTANTIATE_TEST_SUITE_P(, Samplers, EachUserTest::all(), EachUserTest::name_of);

TEST_P(Samplers, AreNamedAndGiveTheTrueSplit) {
  build("split");
  const Finished finished = run_as_user("tarry record -o p.tarry -- sh -c './split 200; exit 7'");
  EXPECT_EQ(finished.status, 7);
  EXPECT_THAT(finished.errors, Not(HasSubstr("warning")));
  const Report hotspots = report("hotspots");
  EXPECT_GT(hotspots.total_share("main"), 98);
  EXPECT_NEAR(hotspots.total_share("half"), 50, 4);
  EXPECT_NEAR(hotspots.total_share("outer"), 30, 4);

  const std::string sampler = uses_timer() ? "timer" : "perf";
  const Report contents = report("toc");
  EXPECT_EQ(contents["sampler"].text(), sampler);
  EXPECT_NEAR(contents["samples"].fraction() * 1e9 / contents["total"].fraction() / contents["rate"].fraction(), 1,
              0.1);
  EXPECT_THAT(run_as_user("tarry doctor").output, HasSubstr("The sampler is " + sampler));
}

TEST_P(Samplers, GiveFrequentSystemCallsTheirShareAndTheirCaller) {
  build("frequent_calls");
  // The bench has every pair.
  for (const auto& [flags, microseconds] :
       {std::pair("-t time", "1"), std::pair("-t wall", "10"), std::pair("-t time", "100")}) {
    const double truth =
        std::stod(record_as_user(std::string(flags) + " ./frequent_calls " + microseconds + milliseconds()));
    const Report hotspots = report("hotspots");
    EXPECT_NEAR(hotspots.total_share("call_kernel"), truth, 4) << microseconds;
    EXPECT_GT(hotspots.total_share("main"), 98) << microseconds;
  }
}

TEST_P(Samplers, GiveALongSystemCallAllItsTime) {
  write("long.c", R"(#include <sys/random.h>
#include <stdio.h>
#include <time.h>
char noise[1 << 24];
__attribute__((noinline)) void fill() { if (getrandom(noise, sizeof noise, 0) < 0) puts(""); }
__attribute__((noinline)) void spin() { for (volatile int i = 0; i < 30000000; ++i); }
int main() {
  clock_t filling = 0;
  while (clock() < CLOCKS_PER_SEC) { filling -= clock(); fill(); filling += clock(); spin(); }
  printf("%f", 100.0 * filling / clock());
})");
  succeed("gcc -O1 -g long.c -o long");
  const double truth = std::stod(record_as_user("./long"));
  EXPECT_NEAR(report("hotspots").total_share("fill"), truth, 4);
}

TEST_P(Samplers, NeverChargeWorkBetweenTicksToOtherCode) {
  build("between_ticks");
  const double truth = std::stod(record_as_user("./between_ticks"));
  const Report hotspots = report("hotspots");
  EXPECT_NEAR(hotspots.total_share("visible"), 100 - truth, 6);
  if (!uses_timer()) return;
  // Where the work falls beside the tick is chance, so either may have it all.
  const auto part = [&](const char* name) { return hotspots.has_row(name) ? hotspots.total_share(name) : 0; };
  EXPECT_NEAR(part("[missed by the tick]") + part("hidden"), truth, 6);
  if (part("[missed by the tick]") > 6) {
    EXPECT_THAT(hotspots.codes(), Contains("unseen-time"));
  }
}

TEST_P(Samplers, CountAllTheTimeOfBriefProcesses) {
  build("children", "-pthread");
  for (const std::string flags : kTemplates) {
    const double truth = 1000 * std::stod(record_as_user(flags + "./children brief"));
    EXPECT_NEAR(report("hotspots --metric cpu-time")["total"].fraction() / truth, 1, 0.05) << flags;
    EXPECT_EQ(report("toc")["processes"].size(), 2001) << flags;
  }
}

TEST_P(Samplers, LoseNoThreadWhereDescriptorsAreFew) {
  build("children", "-pthread");
  for (const std::string flags : kTemplates) {
    run_as_user("ulimit -n 256; tarry record -o p.tarry " + flags + "./children crowd 800");
    EXPECT_EQ(report("toc")["threads"].size(), 802) << flags;
    EXPECT_GT(report("hotspots --metric cpu-time").total_share("child_work"), 60) << flags;
  }
}

TEST_P(Samplers, NeedRingsOnlyForOnlineCpus) {
  write("possible.c", R"(#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>
long sysconf(int name) { return name == _SC_NPROCESSORS_CONF ? 128 : ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name); }
long any_cpu(long number, long a, long b, long cpu, long d, long e, long f) asm("syscall");
long any_cpu(long number, long a, long b, long cpu, long d, long e, long f) {
  if (number == SYS_perf_event_open && (int)cpu >= sysconf(_SC_NPROCESSORS_ONLN)) cpu = 0;
  return ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(number, a, b, cpu, d, e, f);
})");
  build("split");
  succeed("gcc -shared -fPIC possible.c -o possible.so");
  run_as_user("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./possible.so tarry record -o p.tarry ./split 50");
  EXPECT_NEAR(report("hotspots").total_share("half"), 50, 8);
}

class Choosing : public RecordingTest {
 protected:
  Finished record_without_perf(const std::string& arguments) const {
    return run_denying({SYS_perf_event_open}, "tarry record -f -o p.tarry " + arguments);
  }
};

TEST_F(Choosing, AStaticProgramIsRefusedWithBothWaysForward) {
  write("alone.c", "#include <stdio.h>\nint main() { fclose(fopen(\"ran\", \"w\")); }");
  succeed("gcc -static alone.c -o alone");
  const Process running(folder(), "exec sleep 60");
  for (const std::string& target : {std::string("./alone"), "--pid " + std::to_string(running.pid())}) {
    const Finished finished = record_without_perf(target);
    EXPECT_EQ(finished.status, 125);
    EXPECT_THAT(finished.errors, ::testing::AllOf(HasSubstr("--sampler stop"), HasSubstr("--cap-add PERFMON")));
  }
  EXPECT_FALSE(exists("ran") || exists("p.tarry"));
  EXPECT_EQ(record_without_perf("--sampler perf true").status, 125);
  EXPECT_EQ(run("tarry record -t alloc --sampler timer true").status, 2);
}

TEST_F(Choosing, TheTimerNeedsNeitherPerfEventsNorPtrace) {
  build("split");
  // A sanitized tarry would need ptrace for its own leak check.
  const std::string command = "LSAN_OPTIONS=detect_leaks=0 tarry record -f -o p.tarry ";
  EXPECT_EQ(run_denying({SYS_perf_event_open, SYS_ptrace}, command + "--rate 100 ./split 200").status, 0);
  EXPECT_EQ(report("toc")["rate"].number(), 100);
  EXPECT_NEAR(report("toc")["samples"].fraction() * 1e9 / report("toc")["total"].fraction(), 100, 10);
  EXPECT_THAT(run_denying({SYS_ptrace}, command + "--sampler stop true").errors, HasSubstr("forbids ptrace"));
}

TEST_F(Choosing, AProcOfAnotherNamespaceIsRefused) {
  if (run("unshare -pf true").status != 0) GTEST_SKIP() << "this user may not make a PID namespace";
  const Finished finished = run("LSAN_OPTIONS=detect_leaks=0 unshare -pf tarry record -t wall -o p.tarry -- touch ran");
  EXPECT_EQ(finished.status, 125);
  EXPECT_THAT(finished.errors, HasSubstr("another PID namespace"));
  EXPECT_FALSE(exists("ran"));
}

TEST_F(Choosing, DoctorSaysWhatIsLeft) {
  const std::string output = run_denying({SYS_perf_event_open}, "tarry doctor").output;
  EXPECT_THAT(output, HasSubstr("-t wall: yes"));
  EXPECT_THAT(output, HasSubstr("-t counters: no"));
  EXPECT_THAT(output, HasSubstr("--pid: partly"));
}

TEST_F(Choosing, DoctorSaysWhatABuildLacks) {
  build("split");
  EXPECT_THAT(succeed("tarry doctor ./split"), HasSubstr("symbols: yes\nline tables: yes\nunwind tables: yes"));
  EXPECT_THAT(succeed("strip split && tarry doctor ./split"), ::testing::ContainsRegex("symbols: no.*line tables: no"));
  EXPECT_THAT(Report(succeed("tarry doctor ./split --json"))["program"].texts("verdict"), Contains("no"));
  EXPECT_EQ(run("tarry doctor ./missing").status, 1);
}

using Stops = Choosing;

TEST_F(Stops, DoNotFavourSystemCallsInAStaticProgram) {
  build("frequent_calls", "-static");
  const Finished finished = record_without_perf("--sampler stop ./frequent_calls 1 3000");
  EXPECT_NEAR(report("hotspots").total_share("call_kernel"), std::stod(finished.output), 4);
  EXPECT_EQ(report("toc")["sampler"].text(), "stop");
}

TEST_F(Stops, LetSignalsReachTheProgram) {
  write("count.sh", "n=0; trap 'n=$((n+1))' USR1; for i in $(seq 20000); do kill -USR1 $$; done; echo $n");
  EXPECT_EQ(record_without_perf("--sampler stop --rate 5000 -- sh count.sh").output, "20000\n");
}

TEST_F(Stops, LeaveNoThreadStoppedAtTheEnd) {
  write("polite.c", R"(#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
volatile int ending;
void end(int number) { ending = number; }
void* spin(void* unused) { if (nice(10) >= 0) while (!ending) {} return unused; }
int main() {
  signal(SIGTERM, end);
  pthread_t threads[8];
  for (int i = 0; i < 8; ++i) pthread_create(threads + i, 0, spin, 0);
  for (int i = 0; i < 8; ++i) pthread_join(threads[i], 0);
  puts("clean");
})");
  EXPECT_EQ(succeed("gcc polite.c -o polite && tarry record --sampler stop --time-limit 300ms ./polite"), "clean\n");
}

TEST_F(Choosing, AnExecAmongBusyThreadsGoesThrough) {
  build("reexec", "-pthread");
  for (const std::string flags :
       {"--sampler stop --rate 5000", "--sampler timer", "--sampler timer -t wall", "-t wall"})
    EXPECT_EQ(run("tarry record -f -o p.tarry " + flags + " -- ./reexec").status, 7) << flags;
}

}  // namespace
}  // namespace tarry::testing
