// The counters template.

#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Events : public RecordingTest {
 protected:
  bool has_hardware_counters() const { return succeed("tarry doctor").find("counters: yes") != std::string::npos; }
};

TEST_F(Events, PageFaultsLandOnTheLineThatTouchesThePages) {
  build("faults");
  for (const std::string& user : {std::string(), as_ordinary_user()}) {
    succeed("rm -f p.tarry; " + user + (user.empty() ? "" : "./") +
            "tarry record -o p.tarry --event page-faults -- ./faults");
    const Report heaviest = report("hotspots --by line --event page-faults")["rows"][0];
    EXPECT_EQ(heaviest["line"].number(), 13);
    EXPECT_NEAR(heaviest["self"].number(), 50'000, 5'000);
    EXPECT_THAT(succeed("tarry annotate --event page-faults --function touch_pages --mode source"),
                ::testing::ContainsRegex("(9[0-9]|100)\\.[0-9]%[^\n]*volatile"));
  }
}

TEST_F(Events, HardwareEventsAreCountedOrTheirAbsenceIsNamed) {
  build("split");
  const Finished finished = run("tarry record -o p.tarry --event cycles,instructions -- ./split");
  if (has_hardware_counters()) {
    EXPECT_NEAR(report("hotspots --event instructions").total_share("half"), 50, 5);
    return;
  }
  EXPECT_EQ(finished.status, 125);
  EXPECT_THAT(finished.errors, HasSubstr("This machine"));
  EXPECT_THAT(record("true", "-t 'CPU Counters'"), HasSubstr("no-hardware-counters"));
}

TEST_F(Events, AnUnknownNameListsTheKnown) {
  const Finished finished = run("tarry record --event faults -- touch ran");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr("page-faults"));
  EXPECT_FALSE(exists("ran"));
}

}  // namespace
}  // namespace tarry::testing
