// Wall time from each sampler, against the program's own clock.

#include <sstream>

#include <tests/support/each_user_test.h>

namespace tarry::testing {
namespace {

class WallTime : public EachUserTest {
 protected:
  Folded of_thread(const std::string& name) const { return folded("--thread " + name); }
};
INSTANTIATE_TEST_SUITE_P(, WallTime, EachUserTest::all(), EachUserTest::name_of);

TEST_P(WallTime, GivesEachThreadsTruth) {
  for (const char* flags : {"-pthread", "-pthread -O0"}) {
    SCOPED_TRACE(flags);
    build("waits", flags);
    const std::string output = record_as_user("-t sys ./waits 1500");
    EXPECT_THAT(output, HasSubstr("EINTR: 0"));
    EXPECT_GT(of_thread("cpu").share({"start_thread", "spin_for"}), 95);
    EXPECT_GT(of_thread("holder").share({"start_thread", "nap", "[blocked: sleep]"}), 95);
    EXPECT_GT(of_thread("blocked").share({"start_thread", "take_lock", "[blocked: lock]"}), 95);
    EXPECT_GT(of_thread("poller").share({"start_thread", "wait_for_events", "[blocked: poll]"}), 95);
    EXPECT_GT(of_thread("waits").share({"_start", "main", "[blocked: join]"}), 95);
    EXPECT_EQ(folded().share({"tarry::"}), 0);

    const double busy = std::stod(output.substr(output.find("busy") + 4));
    const double asleep = std::stod(output.substr(output.find("asleep") + 6));
    EXPECT_NEAR(of_thread("mixed").share({"nap"}), 100 * asleep / (busy + asleep), 5);
  }
}

TEST_P(WallTime, ListsEveryReasonAndReadsFramePointerBuilds) {
  for (const std::string compiler : {"g++ -fstack-clash-protection", "clang++-19"}) {
    SCOPED_TRACE(compiler);
    succeed(compiler + " -O2 -g -pthread -fno-omit-frame-pointer reasons.cpp -o reasons");
    record_as_user("-t wall ./reasons");
    std::map<std::string, std::string> kinds;
    for (const Report& thread : report("hotspots --thread waiter")["thread_states"].items()) {
      for (const Report& reason : thread["reasons"].items()) {
        if (std::abs(reason["total"].fraction() / 200e6 - 1) < 0.2) kinds[reason["in"].text()] = reason["on"].text();
      }
    }
    EXPECT_EQ(kinds, (decltype(kinds){{"take_mutex()", "lock"},
                                      {"await_condition()", "condition"},
                                      {"join_thread()", "join"},
                                      {"await_semaphore()", "semaphore"},
                                      {"take_rwlock()", "lock"},
                                      {"read_pipe()", "file"},
                                      {"nap()", "sleep"}}));
    EXPECT_THAT(succeed("tarry hotspots"), ::testing::ContainsRegex("% +condition +await_condition"));
    for (const std::string function : {"with_leftovers", "with_alloca", "with_large_frame"})
      EXPECT_NEAR(of_thread("frames").share({"start_thread", "climb();" + function, "[blocked: sleep]"}), 33, 5)
          << function;
  }
}

TEST_P(WallTime, ShortWaitsKeepTheirShareBesideLongOnes) {
  build("short_waits");
  std::istringstream truth(record_as_user("-t wall ./short_waits 4000"));
  const Report hotspots = report("hotspots");
  for (const char* function : {"poll_briefly", "sleep_long"}) {
    double percentage = 0;
    truth >> percentage;
    EXPECT_NEAR(hotspots.total_share(function), percentage, 5) << function;
  }
}

TEST_P(WallTime, EveryWindowHoldsItsLengthForEachLivingThread) {
  build("stall", "-pthread");
  std::istringstream stall(record_as_user("-t wall ./stall"));
  long began = 0;
  long ended = 0;
  ASSERT_TRUE(stall >> began >> ended);
  const auto window = [](long from, long until) {
    return " --window-ms " + std::to_string(from) + ".." + std::to_string(until);
  };
  // The recording's clock starts a little before the program's.
  const Report inside = report("hotspots --thread ui" + window(began + 100, began + 201));
  EXPECT_EQ(inside["total"].number(), 101'000'000);
  EXPECT_EQ(inside.total_share("lookup"), 100);
  EXPECT_NEAR(report("hotspots --thread ui")["rows"].named("[blocked: lock]")["total"].fraction() / 1e6, ended - began,
              15);

  for (const std::string bucket : {"1", "7"}) {
    const std::vector<uint64_t> steps =
        report("hotspots --bucket-ms " + bucket + window(100, 730))["timeline"].series("totals");
    EXPECT_EQ(steps.size(), 630 / std::stoul(bucket));
    for (const uint64_t step : steps) EXPECT_NEAR(static_cast<double>(step), 3e6 * std::stod(bucket), 100);
  }
  succeed("tarry export --format tarry -o part.tarry p.tarry" + window(333, 444));
  EXPECT_NEAR(report("hotspots part.tarry")["total"].fraction(), 3 * 111e6, 100);
}

TEST_P(WallTime, FollowsChildrenAndNamesTheirWaits) {
  record_as_user("-t wall sh -c 'sleep 0.5 | cat'");
  const Report threads = report("hotspots")["thread_states"];
  EXPECT_EQ(threads.named("sleep")["blocked_on"].text(), "sleep");
  EXPECT_EQ(threads.named("cat")["blocked_on"].text(), "file");
  EXPECT_GT(of_thread("sh").share({"[blocked: child]"}), 80);
}

TEST_P(WallTime, ParkedThreadsShareALine) {
  build("idlers", "-pthread");
  EXPECT_THAT(run_as_user("tarry record -o p.tarry -t wall ./idlers 50 1").errors,
              ::testing::ContainsRegex("[45][0-9] threads .* sleep +idle"));
}

TEST_P(WallTime, AProgramThatOnlyWaitsIsPointedToItsWait) {
  build("server");
  EXPECT_THAT(run_as_user("tarry record -o p.tarry -t wall --time-limit 300ms ./server 5000").errors,
              HasSubstr("--function wait_for_request"));
}

TEST_P(WallTime, LeavesOutItsOwnLauncher) {
  record_as_user("-t wall --repeat 8 -- sleep 0.1");
  EXPECT_GT(folded().share({"[blocked: sleep]"}), 70);
  EXPECT_EQ(report("hotspots --by process")["rows"].texts("command"), std::vector<std::string>(8, "sleep 0.1"));
}

TEST_P(WallTime, AStopDuringASleepIsNoSleepAndTheRestIs) {
  write("stop.sh", "sleep 1.2 & sleep 0.3; kill -STOP $!; sleep 0.45; kill -CONT $!; echo $!; wait");
  const std::string pid = record_as_user("-t wall sh stop.sh");
  const Report hotspots = report("hotspots --pid " + std::to_string(std::stoi(pid)));
  EXPECT_NEAR(hotspots.total_share("[blocked: stopped]"), 37.5, 8);
  EXPECT_NEAR(hotspots.total_share("[blocked: sleep]"), 62.5, 8);
}

}  // namespace
}  // namespace tarry::testing
