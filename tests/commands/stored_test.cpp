// Files that every later release must open: `spans` is of version 2 of the format, and the others of version 1. Never
// record them again.

#include <tarry/base/file.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

using Stored = ScratchTest;

TEST_F(Stored, EveryKindOfProfileStillGivesItsReports) {
  for (const std::string kind :
       {"time", "wall", "counters", "alloc", "causal", "calls", "windows", "merged", "spans"}) {
    const std::string stem = TARRY_TESTS_FOLDER "/stored/" + kind;
    EXPECT_EQ(succeed(TARRY_TESTS_FOLDER "/stored/reports.sh " + stem + ".tarry"), read_file(stem + ".txt")) << kind;
  }
}

TEST_F(Stored, AFilterIsAppliedOrRefused) {
  succeed("cp " TARRY_TESTS_FOLDER "/stored/*.tarry .");
  EXPECT_THAT(report("heap alloc.tarry --root leak")["rows"].texts("name"), ElementsAre(HasSubstr("leak")));
  EXPECT_EQ(report("events time.tarry --root main")["metrics"].numbers("samples").front(),
            report("hotspots time.tarry --root main")["samples"].number());
  EXPECT_THAT(report("hotspots time.tarry --collapse nothing").codes(), Contains("no-such-function"));
  EXPECT_THAT(report("causal.tarry --thread nobody", 3).codes(), Contains("no-such-thread"));
  EXPECT_EQ(run("tarry export causal.tarry --format coz --window-ms 0..1").status, 2);
  EXPECT_EQ(run("tarry export causal.tarry --format tarry --thread nobody -o copy").status, 3);
  EXPECT_EQ(run("tarry calls calls.tarry --function main --window-ms 9000..").status, 3);
}

}  // namespace
}  // namespace tarry::testing
