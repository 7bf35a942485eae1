// A program that is sampled runs as it does alone.

#include <tests/support/each_user_test.h>

namespace tarry::testing {
namespace {

class Undisturbed : public EachUserTest {};
INSTANTIATE_TEST_SUITE_P(, Undisturbed, EachUserTest::all(), EachUserTest::name_of);

TEST_P(Undisturbed, SystemCallsAreNeitherCutNorRestarted) {
  build("uncut_calls", "-pthread -fno-omit-frame-pointer");
  for (const std::string flags : kTemplates) {
    for (const char* chosen : {"resets", "cancellations", "transfers", "timeouts", "alarms", "tracing", "ring"})
      EXPECT_EQ(record_as_user(flags + "--time-limit 20s ./uncut_calls " + chosen), "0 wrong\n") << flags << chosen;
  }
}

TEST_P(Undisturbed, WaitsInLiburingLastUntilTheirEvent) {
  write("ring.c", R"(#include <liburing.h>
#include <stdio.h>
int main() {
  struct io_uring ring;
  struct __kernel_timespec length = {0, 20000};
  int early = 0;
  if (io_uring_queue_init(8, &ring, 0) < 0) return puts("no ring") < 0;
  for (int i = 0; i < 20000; ++i) {
    io_uring_prep_timeout(io_uring_get_sqe(&ring), &length, 0, 0);
    io_uring_submit_and_wait(&ring, 1);
    early += io_uring_cq_ready(&ring) == 0;
    while (io_uring_cq_ready(&ring) == 0) {}
    io_uring_cq_advance(&ring, 1);
  }
  printf("%d early\n", early);
})");
  succeed("gcc -O1 ring.c -o ring -luring");
  if (run_as_user("./ring").output == "no ring\n") GTEST_SKIP() << "io_uring is forbidden here";
  EXPECT_EQ(record_as_user("./ring"), "0 early\n");
}

TEST_P(Undisturbed, SignalsAreTheProgramsOwn) {
  build("signal_habits", "-pthread");
  for (const std::string chosen : {"blocks", "resets", "handles", "cancels", "alternate-stack", "tiny-stack"}) {
    EXPECT_EQ(record_as_user("./signal_habits " + chosen), "fine\n") << chosen;
    EXPECT_GT(report("hotspots").total_share("work"), 90) << chosen;
  }
}

TEST_P(Undisturbed, SignalsToItsGroupDoNotReachTarry) {
  for (const std::string name : {"USR1", "USR2", "ALRM", "TERM", "RTMIN"}) {
    const std::string script = "trap : " + name + "; kill -" + name + " 0; sleep 0.1; (trap : " + name + "; kill -" +
                               name + " 0); sleep 0.1; echo finished";
    const Finished finished = run_as_user("setsid -w tarry record -o p.tarry -- bash -c '" + script + "'");
    EXPECT_EQ(finished.output, "finished\n") << name;
    EXPECT_THAT(finished.errors, ::testing::AllOf(HasSubstr("exited with status 0"), Not(HasSubstr("paused")))) << name;
  }
}

TEST_P(Undisturbed, ItsSurroundingsAreAsTheyWere) {
  write("look.sh",
        "env | grep -v ^_=; ls /proc/$$/fd; grep ^Sig[BI] /proc/self/status; ulimit -n; nice; ldd /bin/true | wc -l");
  for (const std::string before : {"", "LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verify_asan_link_order=0 "})
    EXPECT_EQ(run_as_user(before + "tarry record -o p.tarry sh look.sh").output,
              run_as_user(before + "sh look.sh").output);
}

TEST_P(Undisturbed, ChildrenThatCannotTakeTheRuntimeRunWithoutIt) {
  write("leaky.c", "#include <stdlib.h>\nint main() { for (int i = 0; i < 9999; ++i) (void)!malloc(9); }");
  write("user.c", "#include <stdio.h>\n#include <unistd.h>\nint main() { printf(\"%d \", (int)geteuid()); }");
  succeed("gcc -fsanitize=address leaky.c -o leaky && gcc user.c -o user && chmod u+s user");
  write("all.sh", "for i in 1 2 3 4 5 6 7 8; do ./user; ./leaky 2>&1 | grep -c 'detected memory leaks'; done");
  const std::string alone = run_as_user("sh all.sh").output;
  EXPECT_THAT(alone, HasSubstr(" 1\n"));
  for (const std::string flags : kTemplates) EXPECT_EQ(record_as_user(flags + "sh all.sh"), alone) << flags;
}

TEST_P(Undisturbed, ItsOwnLimitsAndSandboxHold) {
  build("awkward", "-std=c++20 -pthread");
  for (const std::string flags : kTemplates) {
    for (const char* chosen : {"small-stack", "dlerror", "allow-list", "no-signals", "address-limit"})
      EXPECT_EQ(record_as_user(flags + "./awkward " + chosen), "fine\n") << flags << chosen;
  }
}

}  // namespace
}  // namespace tarry::testing
