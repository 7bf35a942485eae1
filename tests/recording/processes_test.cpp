// Following a program's processes, and telling them apart.

#include <sstream>

#include <tests/support/each_user_test.h>

namespace tarry::testing {
namespace {

class Processes : public EachUserTest {
 protected:
  Report processes() const { return report("hotspots --by process --metric cpu-time")["rows"]; }
};
INSTANTIATE_TEST_SUITE_P(, Processes, EachUserTest::all(), EachUserTest::name_of);

TEST_P(Processes, AreFollowedHoweverTheyStart) {
  build("children", "-pthread");
  for (const std::string flags : kTemplates) {
    const std::string alone = run_as_user("./children ways").output;
    EXPECT_EQ(record_as_user(flags + "./children ways"), alone);
    EXPECT_EQ(report("hotspots --by process --metric cpu-time --root child_work")["rows"].size(), 9) << flags;
  }
}

TEST_P(Processes, HaveTheirParentAndFilesButNoOtherArguments) {
  write("all.sh",
        "for n in 100000 5000000 200000; do awk -v secret=$n 'BEGIN { for (i = 0; i < secret; ++i) s += i }' "
        "$PWD/$n.txt; done");
  write("5000000.txt", "");
  for (const std::string flags : kTemplates) {
    record_as_user(flags + "sh all.sh --typed");
    const Report rows = processes();
    EXPECT_EQ(rows[0]["command"].text(), "awk 5000000.txt");
    EXPECT_EQ(rows.named("sh")["command"].text(), "sh all.sh --typed");
    EXPECT_EQ(rows[0]["parent"].number(), rows.named("sh")["pid"].number());
    EXPECT_THAT(report("toc").dump(), Not(HasSubstr("secret")));
  }
  record_as_user("--keep-args sh all.sh");
  EXPECT_THAT(processes()[0]["command"].text(), ::testing::StartsWith("awk -v secret=5000000 'BEGIN {"));
  EXPECT_THAT(succeed("tarry hotspots --by process"), HasSubstr("awk -v secret"));
}

TEST_P(Processes, AThreadThatCallsExecStaysOne) {
  build("split");
  for (const std::string flags : {"-t time ", "-t wall ", "-t alloc "}) {
    record_as_user(flags + "sh -c 'exec env ./split 20'");
    const Report contents = report("toc");
    EXPECT_THAT(contents["threads"].texts("name"), ElementsAre("split")) << flags;
    EXPECT_THAT(contents["processes"].texts("command"), ElementsAre("split")) << flags;
  }
}

TEST_P(Processes, OneThatCannotBeSampledKeepsItsTime) {
  succeed("g++ -O2 -static split.cpp -o static && g++ -O2 split.cpp -o setuid && chmod u+s setuid");
  write("all.sh", "TIMEFORMAT='%3U %3S'; time ./$1 30; time for i in $(seq 30); do ./$1 1; done");
  for (const std::string name : {"static", "setuid"}) {
    for (const std::string flags : kTemplates) {
      std::istringstream times(run_as_user("tarry record -o p.tarry " + flags + "bash all.sh " + name).errors);
      double truth = 0;
      for (double part = 0; times >> part;) truth += part * 1e9;
      double charged = 0;
      for (const Report& row : processes().items()) charged += row["name"].text() == name ? row["total"].fraction() : 0;
      EXPECT_NEAR(charged / truth, 1, 0.1) << flags << name;
    }
  }
}

TEST_P(Processes, ThoseStartedWithoutTheCLibraryAreNotOvercharged) {
  write("bare.c", R"(#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
int main() {
  struct rusage used;
  for (int i = 0; i < 60; ++i) {
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) syscall(SYS_execve, "./split", (char*[]){"split", "1", 0}, 0);
    syscall(SYS_wait4, -1, 0, 0, 0);
  }
  getrusage(RUSAGE_CHILDREN, &used);
  fprintf(stderr, "%ld\n", (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000 + used.ru_utime.tv_usec + used.ru_stime.tv_usec);
})");
  build("split");
  succeed("gcc bare.c -o bare");
  const double truth = 1000 * std::stod(run_as_user("tarry record -o p.tarry ./bare").errors);
  double named = 0;
  double count = 0;
  for (const Report& row : processes().items()) {
    if (row["name"].text() != "split") continue;
    named += row["total"].fraction();
    ++count;
  }
  EXPECT_GE(count, 50);
  EXPECT_NEAR(named / count / (truth / 60), 1, 0.25);
}

TEST_P(Processes, ADaemonIsFollowedWhenAsked) {
  build("children", "-pthread");
  EXPECT_THAT(run_as_user("tarry record -o p.tarry ./children daemon").errors, HasSubstr("--follow-daemons"));
  for (const std::string flags : kTemplates) {
    record_as_user(flags + "--follow-daemons ./children daemon");
    EXPECT_GT(report("hotspots --metric cpu-time").total_share("serve"), 80) << flags;
  }
}

}  // namespace
}  // namespace tarry::testing
