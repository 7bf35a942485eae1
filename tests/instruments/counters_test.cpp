#include <tests/instruments/made_bundle.h>

namespace tarry::testing {
namespace {

class Counters : public BundleTest {
 protected:
  Plist::Entries settings(const char* trigger) const {
    return {{"pmc-events", Plist::array({"INST_ALL", "CORE_ACTIVE_CYCLE", "L1D_CACHE_MISS_LD"})},
            {"trigger", trigger},
            {"pmi-event", "BRANCH_MISPRED"}};
  }

  void add_profile_row(const char* trigger, uint64_t leaf, const std::vector<uint64_t>& deltas) {
    run_.table("counters-profile",
               {{"stack", run_.backtrace_type()}, {"weight", "Any"}, {"counters-array", "CoreProfilePMCEventsArray"}},
               settings(trigger))
        .rows.push_back({++run_.now, run_.thread(42, 7), run_.backtrace({leaf, kMain + 8}),
                         run_.typed_weight(trigger[0] == 't', 5000), run_.array(deltas)});
  }

  void add_reading(const char* table, uint64_t time, uint64_t core, uint64_t leaf, uint64_t reading) {
    run_.table(table,
               {{"core-index", "CPUCore"},
                {"cp-user-callstack", "CoreProfileCallstack"},
                {"counters-array", "CoreProfilePMCEventsArray"}},
               settings("time"))
        .rows.push_back({time, run_.thread(42, 7), core, run_.callstack({leaf}), run_.array({reading})});
  }

  MadeBundle bundle_ = usual_bundle();
  MadeRun& run_ = bundle_.run();
};

TEST_F(Counters, StandSideBySideWithTheirRatios) {
  add_profile_row("time", kHalf, {3000, 1000, 3});
  add_profile_row("time", kHalf + 4, {1000, 1000, 1});
  add_profile_row("time", kTiny, {500, 2000, 90});
  save(bundle_.files());
  const Report counters = report("counters x.trace");
  EXPECT_THAT(counters["metrics"].texts("name"),
              ElementsAre("INST_ALL", "CORE_ACTIVE_CYCLE", "L1D_CACHE_MISS_LD", "cpu-time"));
  EXPECT_EQ(counters["ratio_names"].dump(), R"(["instructions/cycle","L1D_CACHE_MISS_LD/1k instructions"])");
  EXPECT_EQ(counters["rows"][0]["values"].dump(), "[4000,2000,4,10000]");
  EXPECT_EQ(counters["rows"][0]["ratios"].dump(), "[2.0,1.0]");
  EXPECT_THAT(report("counters x.trace --sort-by 2")["rows"].texts("name"), ElementsAre("tiny", "half(long)"));
  EXPECT_THAT(report("counters x.trace --by address --sort-by 0")["rows"].numbers("address"),
              ElementsAre(0x100001040, 0x100001044, 0x100001060));
  EXPECT_THAT(succeed("tarry counters x.trace"),
              ::testing::ContainsRegex("4,000 +2,000 +4 +10.0 us +2.00 +1.00 .*half"));
  EXPECT_EQ(stacks("--event l1d_cache_miss_ld"), "main;half(long) 4\nmain;tiny 90\n");
}

TEST_F(Counters, WeighAnOverflowByItsThreshold) {
  add_profile_row("pmi", kTiny, {1, 2, 3});
  run_.add_time(7, 0, {kHalf}, 1);
  save(bundle_.files());
  EXPECT_EQ(stacks("--event BRANCH_MISPRED"), "main;tiny 5000\n");
  EXPECT_EQ(stacks(), "half(long) 1000000\n");
}

TEST_F(Counters, DoNotCountTimeTwiceBesideATimeProfile) {
  add_profile_row("time", kTiny, {1, 2, 3});
  run_.add_time(7, 0, {kHalf}, 1);
  save(bundle_.files());
  EXPECT_EQ(stacks(), "half(long) 1000000\n");
}

TEST_F(Counters, FromRawReadingsLeaveOutOtherThreadsEvents) {
  const char* at_switch = "kdebug-counters-with-kdebug-sample";
  const char* at_tick = "kdebug-counters-with-time-sample";
  add_reading(at_switch, 10, 0, kMain, 1000);
  add_reading(at_switch, 15, 1, kMain, 77'000);
  add_reading(at_switch, 40, 0, kMain, 900'000);
  add_reading(at_tick, 20, 0, kHalf, 1010);
  add_reading(at_tick, 25, 1, kSqrt, 77'007);
  add_reading(at_tick, 30, 0, kHalf, 1030);
  add_reading(at_tick, 50, 0, kTiny, 900'005);
  save(bundle_.files());
  EXPECT_EQ(stacks("--metric 0"), "half(long) 30\nsqrt 7\ntiny 5\n");
}

TEST_F(Counters, OfTheCpuProfilerAreCycles) {
  run_.table("cpu-profile", {{"weight", "CycleWeight"}, {"stack", run_.backtrace_type()}})
      .rows.push_back({1, run_.thread(42, 7), 123'456, run_.backtrace({kTiny, kMain + 8})});
  save(bundle_.files());
  EXPECT_EQ(report("events x.trace")["metrics"].dump(),
            R"([{"name":"cycles","samples":1,"total":123456,"unit":"cycles"}])");
}

}  // namespace
}  // namespace tarry::testing
