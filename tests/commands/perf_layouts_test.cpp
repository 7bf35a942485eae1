// Layouts of perf.data that this machine's perf or processor does not write.

#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class PerfLayouts : public ScratchTest {
 protected:
  // Each sample has its event's id, an address, a task, a time and a period.
  static constexpr uint64_t kFields = 0x10107;
  static constexpr uint64_t kReadings = 0x10;
  static constexpr uint64_t kChain = 0x20;
  static constexpr uint64_t kInSolver = 0x500010;
  static constexpr uint64_t kInStartup = 0x400010;

  static std::string words(std::initializer_list<uint64_t> values) {
    return {reinterpret_cast<const char*>(values.begin()), 8 * values.size()};
  }
  static std::string record(uint64_t type, std::string body) {
    body.resize((body.size() + 7) / 8 * 8);
    return words({type | uint64_t{2} << 32U | (body.size() + 8) << 48U}) + body;
  }
  static std::string attributes(uint64_t fields = kFields, uint64_t readings = 0, uint64_t flags = 0) {
    return words({uint64_t{64} << 32U, 0, 1000, fields, readings, flags, 0, 0});
  }
  static std::string event(uint64_t id, const std::string& name, const std::string& described = attributes()) {
    return record(64, described + words({id})) + record(78, words({2, id}) + name + '\0');
  }
  static std::string mapping(uint64_t address, const std::string& path, bool has_rights = true) {
    return record(10, words({7 | uint64_t{7} << 32U, address - 0x10, 0x1000, 0, 0, 0, 0}) +
                          (has_rights ? words({5}) : "") + path + '\0');
  }
  std::string sample(uint64_t id, uint64_t address, uint64_t period, const std::string& rest = "", uint64_t tid = 7) {
    return record(9, words({id, address, 7 | tid << 32U, time_ += 1'000'000, period}) + rest);
  }
  void save(const std::string& events, const std::string& samples) const {
    write("p.data", "PERFILE2" + words({16}) + events + mapping(kInStartup, "/demo/startup") +
                        mapping(kInSolver, "/demo/tree/solver", false) + samples);
  }

  uint64_t time_ = 0;
};

TEST_F(PerfLayouts, KindsOfCoreAreJoinedAndOtherEventsAreCounted) {
  std::string samples;
  for (int index = 0; index < 40; ++index) samples += sample(index < 3 ? 1 : 2, index < 3 ? kInStartup : kInSolver, 10);
  save(event(1, "cpu_atom/cycles/P") + event(2, "cpu_core/cycles/P"), samples);
  const Report joined = report("hotspots p.data --by module");
  EXPECT_EQ(joined["metric"]["name"].text(), "cycles:P");
  EXPECT_EQ(joined["samples"].number(), 40);
  EXPECT_NEAR(joined.total_share("solver"), 92.5, 0.01);
  EXPECT_THAT(joined.codes(), Not(Contains("other-events")));
  EXPECT_EQ(report("hotspots p.data --event cpu_atom/cycles/P")["samples"].number(), 3);

  save(event(1, "cpu_atom/cycles/P") + event(2, "cpu_core/branches/P"), samples);
  EXPECT_THAT(report("hotspots p.data").dump(), HasSubstr("leaves out 37 samples"));
}

TEST_F(PerfLayouts, InheritedCountersAreReadForEachThread) {
  std::string samples;
  for (uint64_t step = 1; step <= 30; ++step) {
    samples += sample(1, kInSolver, 1, words({1, 100 * step, 1}));
    if (step > 20) samples += sample(1, kInStartup, 1, words({1, 100 * (step - 20), 1}), 8);
  }
  save(event(1, "cycles", attributes(kFields | kReadings, 12, 2)), samples);
  const Report found = report("hotspots p.data --by module");
  EXPECT_EQ(found["total"].number(), 4000);
  EXPECT_EQ(found.total_share("solver"), 75);
}

TEST_F(PerfLayouts, DeferredCallersAreJoinedToTheirSamples) {
  const auto deferred = [&](uint64_t cookie) { return sample(1, kInSolver, 1, words({2, -uint64_t{640}, cookie})); };
  std::string samples = deferred(5);
  samples += deferred(5);
  samples += record(22, words({5, 2, kInSolver, kInStartup}));
  samples += deferred(6);
  save(event(1, "cycles", attributes(kFields | kChain)), samples);
  const Report found = report("hotspots p.data --by module");
  EXPECT_EQ(found["rows"].named("solver")["self"].number(), 3);
  EXPECT_EQ(found["rows"].named("startup")["total"].number(), 2);
}

TEST_F(PerfLayouts, TimeOffTheCpuIsTimeWithoutADate) {
  std::string samples = sample(1, kInSolver, 1);
  time_ = ~uint64_t{0} << 32U;
  save(event(1, "cycles") + event(2, "offcpu-time"), samples + sample(2, kInStartup, 2'000'000'000));
  EXPECT_THAT(succeed("tarry hotspots p.data --event offcpu-time"), HasSubstr("offcpu-time: 2.00 s"));
  EXPECT_EQ(report("toc p.data")["duration"].number(), 0);
}

TEST_F(PerfLayouts, RatiosNeedEventsOfOneScope) {
  const std::string samples = sample(1, kInSolver, 100) + sample(2, kInSolver, 200);
  save(event(1, "cycles:u") + event(2, "instructions:up"), samples);
  EXPECT_EQ(report("counters p.data")["ratios"][0].fraction(), 2);
  save(event(1, "cycles:u") + event(2, "instructions:k"), samples);
  EXPECT_EQ(report("counters p.data")["ratios"].size(), 0);
}

TEST_F(PerfLayouts, EventsMayBeDescribedAfterTheData) {
  constexpr uint64_t kHead = 104;
  const std::string data = mapping(kInSolver, "/demo/solver") + sample(1, kInSolver, 42);
  const uint64_t ids = kHead + data.size();
  write("p.data", "PERFILE2" + words({kHead, 80, ids + 8, 80, kHead, data.size(), 0, 0, 0, 0, 0, 0}) + data +
                      words({1}) + attributes() + words({ids, 8}));
  EXPECT_EQ(report("hotspots p.data --by module")["rows"].named("solver")["self"].number(), 42);
}

}  // namespace
}  // namespace tarry::testing
