// Stacks through signals, threads, processes, libraries and awkward frames. Each workload's header has its truth.

#include <unistd.h>

#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Stacks : public RecordingTest {
 protected:
  Folded record_edge(const std::string& arguments) {
    build("edges");
    record("./edges " + arguments);
    return folded();
  }
};

TEST_F(Stacks, PassThroughASignalHandler) {
  for (const std::string mode : {"signal", "altstack"}) {
    EXPECT_GT(record_edge(mode).share({";main;raise_signal", ";[signal frame];on_signal(int);in_handler()"}), 95)
        << mode;
  }
}

TEST_F(Stacks, PassThroughTheVdso) {
  EXPECT_GT(record_edge("vdso 1000").share({";main;read_clock()"}), 95);
  EXPECT_GT(report("hotspots --by module").total_share("[vdso]"), 60);
}

TEST_F(Stacks, FollowForkAndExec) {
  const Folded stacks = record_edge("fork");
  for (const char* work : {"parent_work", "child_work", "exec_work"})
    EXPECT_NEAR(stacks.share({";main;", work}), 33, 5);
  EXPECT_GE(report("toc")["processes"].size(), 3);
}

TEST_F(Stacks, TellApartLibrariesLoadedAtOneAddress) {
  succeed("for n in a b; do g++ -O2 -g -shared -fPIC -DNAME=plugin_$n plugin.cpp -o $n.so; done");
  const Folded stacks = record_edge("dlopen 2000 ./a.so ./b.so");
  EXPECT_NEAR(stacks.share({";main;run_plugin", ";plugin_a;"}), 75, 5);
  EXPECT_NEAR(stacks.share({";main;run_plugin", ";plugin_b;"}), 25, 5);
}

TEST_F(Stacks, OfFiveHundredThreadsAreNotLost) {
  EXPECT_GT(record_edge("threads 8000").share({"thread_work"}), 90);
  const Report contents = report("toc");
  EXPECT_LT(contents["lost_samples"].number(), contents["samples"].number() / 100);
  EXPECT_EQ(contents["threads"].size(), 501);
  EXPECT_NEAR(static_cast<double>(contents["total"].number()) / static_cast<double>(contents["cpu_time"].number()), 1,
              0.05);
}

TEST_F(Stacks, OfThreadsTooShortToSampleAreAccountedFor) {
  EXPECT_GT(record_edge("threads 500").share({"[too short to sample]"}), 10);
  EXPECT_THAT(report("hotspots").codes(), Contains("short-threads"));
}

TEST_F(Stacks, DeeperThanTheCopyAreCompletedAndMarked) {
  build("deep");
  record("./deep 20");
  const Folded stacks = folded();
  EXPECT_GE(stacks.share({";main;via_"}), 98);
  EXPECT_LT(stacks.share({"via_a", "leaf_b"}) + stacks.share({"via_b", "leaf_a"}), 1);
  const Report hotspots = report("hotspots");
  EXPECT_GT(hotspots["stacks"]["inferred"].number(), hotspots["samples"].number() * 9 / 10);
  EXPECT_THAT(hotspots.codes(), Contains("inferred-stacks"));
}

TEST_F(Stacks, ThatChangeTooFastToCompleteAreCutNotMadeUp) {
  build("deep");
  const auto check = [&](const std::string& flags) {
    record("./deep 1500 500 1", flags);
    const Folded stacks = folded();
    EXPECT_LT(stacks.share({"via_a", "leaf_b"}) + stacks.share({"via_b", "leaf_a"}), 2) << flags;
    EXPECT_GT(stacks.share_from("[truncated];descend") + stacks.share({";main;via_"}), 98) << flags;
  };
  check("");
  // With a tick for each round, the outer frames look the same at every tick.
  check("--rate " + std::to_string(std::lround(1500 * 1e9 / report("hotspots")["total"].number())));
}

TEST_F(Stacks, PassThroughAwkwardFrames) {
  build("frames");
  std::vector<std::string> modes{"realigned", "huge"};
#if defined(__x86_64__)
  modes.emplace_back("by_rbx");
#endif
  for (const std::string& mode : modes) {
    record("./frames " + mode);
    EXPECT_GT(folded().share({"_start;", ";main;" + mode + ";work"}), 95) << mode;
  }
}

TEST_F(Stacks, OfACoroutineStartAtItsEntry) {
  build("frames");
  record("./frames coroutine");
  EXPECT_GT(folded().share({";coroutine;work"}), 95);
  EXPECT_THAT(report("hotspots").codes(), Not(Contains("truncated-stacks")));
}

TEST_F(Stacks, WithoutUnwindTablesFollowFramePointersOrSayWhyNot) {
  const std::string no_tables = "-g0 -fno-asynchronous-unwind-tables -fno-exceptions";
  build("split", no_tables + " -fno-omit-frame-pointer");
  record("./split 40");
  EXPECT_GT(folded().share({";main;ping", ";pong"}), 10);
  EXPECT_THAT(report("hotspots").codes(), Contains("inferred-stacks"));

  build("deep", no_tables);
  EXPECT_THAT(record("./deep 2 5"), HasSubstr("cannot be unwound (deep)"));
  EXPECT_GT(folded().share_from("[truncated];"), 90);
}

TEST_F(Stacks, ReachIntoTheKernelForRoot) {
  if (geteuid() != 0) GTEST_SKIP() << "only root may sample the kernel";
  EXPECT_GT(record_edge("syscall 1000").share({";main;read_zeros();read;"}), 85);
  EXPECT_GT(report("hotspots --by module").self_share("[kernel]"), 85);

  const std::string hottest = report("hotspots")["rows"][0]["name"].text();
  const Report entries = report("annotate --function '" + hottest + "'");
  EXPECT_THAT(entries.codes(), Contains("kernel-code"));
  EXPECT_THAT(entries["instructions"].texts("text"), Contains(::testing::AnyOf("syscall", HasSubstr("svc"))));
}

TEST_F(Stacks, AreRecordedForAnOrdinaryUserWithKernelTimeUnderItsCaller) {
  if (perf_restriction() != 2) GTEST_SKIP() << "kernel.perf_event_paranoid is not 2";
  build("split");
  build("edges");
  build("deep");
  const std::string record_as_user = as_ordinary_user() + "./tarry record -f -o p.tarry -- ";
  succeed(record_as_user + "./split 150");
  EXPECT_NEAR(report("hotspots").total_share("half"), 50, 3);
  EXPECT_GT(report("hotspots").total_share("main"), 97);

  succeed(record_as_user + "./deep 5");
  EXPECT_GT(report("hotspots").total_share("main"), 95);

  succeed(record_as_user + "./edges syscall 1000");
  EXPECT_GT(folded().share({";main;read_zeros();read;[kernel]"}), 85);

  // Without the runtime, nothing tells who entered the kernel.
  build("edges", "-static");
  succeed(record_as_user + "./edges syscall 1000");
  const Report in_kernel = report("hotspots --thread edges");
  EXPECT_GT(in_kernel.self_share("[kernel]"), 85);
  EXPECT_THAT(in_kernel.codes(), Contains("kernel-not-sampled"));
  EXPECT_THAT(in_kernel.codes(), Not(Contains("low-rate")));
}

TEST_F(Stacks, OfRealProgramsReachTheirEntry) {
  succeed("head -c 1500000 \"$(g++ -print-prog-name=cc1plus)\" > blob && g++ -E " TARRY_TESTS_FOLDER
          "/../bench/compile_me.cpp -o big.ii");
  write("query.sql",
        "with recursive c(x) as (select 1 union all select x + 1 from c where x < 1500000) "
        "select count(distinct x % 9973) from c;");
  for (const std::string command : {"\"$(g++ -print-prog-name=cc1plus)\" -quiet -fpreprocessed big.ii -o /dev/null",
                                    "xz -k blob", "sqlite3 < query.sql"}) {
    record(command);
    const Folded stacks = folded();
    EXPECT_GE(stacks.share_from("_start;") + stacks.share_from("[kernel]"), 99) << command;
    const std::string hottest = report("hotspots --collapse '[kernel]' --root _start")["rows"][0]["name"].text();
    EXPECT_GT(report("annotate --function '" + hottest + "'")["instructions"].size(), 3) << command;
  }
}

}  // namespace
}  // namespace tarry::testing
