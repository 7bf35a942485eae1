// hotspots, callgraph, toc, events and export, on profiles whose answers are plain to see.

#include <tarry/base/text.h>
#include <tests/support/made_profile.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

constexpr uint64_t kMs = kMillisecond;

class Rankings : public ScratchTest {
 protected:
  Rankings() {
    MadeProfile made;
    made.next.cpu = 0;
    made.add("main;parse>scan", 400)
        .add("main;eval;apply;eval;apply;eval", 200)
        .add("main;eval;libc:malloc;libc:sbrk", 100);
    made.next.cpu = 3;
    made.on_thread(20, 21, "worker").add("work;libc:malloc", 250).add("", 50);
    write("p.tarry", made.encode());
  }

  std::string stacks(const std::string& flags) const { return succeed("tarry export --format folded " + flags); }

  /// Each line's depth, name and milliseconds.
  std::vector<std::string> tree(const std::string& flags) const {
    std::vector<std::string> lines;
    for (const Report& line : report("callgraph " + flags)["tree"].items()) {
      lines.push_back(std::string(line["depth"].number(), ' ') + line["name"].text() + " " +
                      std::to_string(line["total"].number() / kMs));
    }
    return lines;
  }
};

TEST_F(Rankings, HotspotsCountRecursionOnceAndKeepWeightWithoutAStack) {
  const Report hotspots = report("hotspots");
  EXPECT_EQ(hotspots["metric"].dump(), R"({"name":"cpu-time","unit":"ns"})");
  EXPECT_EQ(hotspots["total"].number(), 1000 * kMs);
  EXPECT_EQ(hotspots["samples"].number(), 1000);
  EXPECT_THAT(hotspots["rows"].texts("name"),
              ElementsAre("scan", "malloc", "eval", "sbrk", "[no stack]", "main", "parse", "work", "apply"));
  EXPECT_EQ(hotspots["rows"].named("eval").dump(),
            R"({"file":"eval.c","inlined":false,"line":1,"module":"app","name":"eval","samples":200,)"
            R"("self":200000000,"total":300000000,"total_samples":300})");
  EXPECT_THAT(hotspots.codes(), IsEmpty());
}

TEST_F(Rankings, HotspotsGroupByEachKind) {
  EXPECT_THAT(report("hotspots --by module")["rows"].numbers("self"), ElementsAre(600 * kMs, 350 * kMs, 50 * kMs));
  EXPECT_THAT(report("hotspots --by thread")["rows"].numbers("tid"), ElementsAre(10, 21));
  EXPECT_EQ(report("hotspots --by file").total_share("eval.c"), 30);
  EXPECT_EQ(report("hotspots --by line")["rows"][0]["file"].text(), "scan.c");
  const Report address = report("hotspots --by address")["rows"][0];
  EXPECT_EQ(address["name"].text(), "scan");
  EXPECT_EQ(address["total"].number(), 400 * kMs);
  EXPECT_TRUE(address.has("address"));
}

TEST_F(Rankings, HotspotsShowCpusAndATimeline) {
  const Report hotspots = report("hotspots --bucket-ms 300 --thread worker");
  EXPECT_EQ(hotspots["cpus"].dump(), R"([{"cpu":3,"samples":300,"total":300000000}])");
  EXPECT_EQ(hotspots["timeline"]["totals"].dump(), "[0,0,200000000,100000000]");
  EXPECT_EQ(report("hotspots")["timeline"]["bucket"].number(), 20 * kMs);
}

TEST_F(Rankings, FilterAndTopHideRowsButKeepTheTotal) {
  const Report filtered = report("hotspots --filter AL --top 1");
  EXPECT_THAT(filtered["rows"].texts("name"), ElementsAre("malloc"));
  EXPECT_EQ(filtered["omitted_rows"].number(), 1);
  EXPECT_EQ(filtered["total"].number(), 1000 * kMs);
}

TEST_F(Rankings, CommonFlagsChooseSamplesAndFrames) {
  EXPECT_EQ(stacks("--pid 20"), "[no stack] 50000000\nwork;malloc 250000000\n");
  EXPECT_EQ(stacks("--thread 21"), stacks("--thread 'wor*'"));
  EXPECT_EQ(stacks("--window-ms 100..150"), "main;parse;scan 50000000\n");
  EXPECT_EQ(stacks("--window-ms ..0.1s --no-inlines"), "main;parse 100000000\n");
  EXPECT_EQ(stacks("--root apply"), "apply;eval;apply;eval 200000000\n");
  EXPECT_EQ(stacks("--root eval --collapse apply"), "eval;apply 200000000\neval;malloc;sbrk 100000000\n");
  EXPECT_EQ(stacks("--window-ms 600..700 --collapse libc"), "main;eval;malloc 100000000\n");
  EXPECT_EQ(stacks("--metric 0 --run 1"), stacks("--event cpu-time"));
}

TEST_F(Rankings, CallgraphShowsCallersAndCallees) {
  EXPECT_THAT(report("callgraph --top 3")["rows"].texts("name"), ElementsAre("main", "scan", "parse"));
  const Report eval = report("callgraph --function eval");
  EXPECT_THAT(eval["callers"].texts("name"), ElementsAre("main", "apply"));
  EXPECT_THAT(eval["callers"].numbers("total"), ElementsAre(300 * kMs, 200 * kMs));
  EXPECT_THAT(eval["callees"].texts("name"), ElementsAre("apply", "malloc"));
  EXPECT_THAT(eval["rows"].numbers("total"), ElementsAre(200 * kMs, 100 * kMs));
}

TEST_F(Rankings, CallgraphGrowsTreesBothWays) {
  EXPECT_THAT(tree("--tree --top 5"), ElementsAre("main 700", " parse 400", "  scan 400", " eval 300", "work 250"));
  EXPECT_THAT(tree("--tree --function apply"), ElementsAre("apply 200", " eval 200", "  apply 200", "   eval 200"));
  EXPECT_THAT(tree("--invert --function malloc"), ElementsAre("malloc 350", " work 250", " eval 100", "  main 100"));
  EXPECT_THAT(tree("--invert --top 4"), ElementsAre("scan 400", " parse 400", "  main 400", "malloc 250"));
}

TEST_F(Rankings, AnAmbiguousFunctionListsItsMatches) {
  const Finished finished = run("tarry callgraph --function ma");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr("\n  main\n  malloc\n"));
}

TEST_F(Rankings, AnEmptyAnswerNamesTheStageThatEmptiedIt) {
  EXPECT_THAT(report("hotspots --window-ms 5s..", 3).codes(), ElementsAre("empty-window"));
  EXPECT_THAT(report("hotspots --thread nobody", 3).codes(), ElementsAre("no-such-thread"));
  EXPECT_THAT(report("hotspots --filter nothing", 3).codes(), ElementsAre("empty-filter"));
  EXPECT_THAT(report("hotspots --root nothing", 3).codes(), ElementsAre("no-such-function"));
  EXPECT_THAT(report("callgraph --function work --pid 10", 3).codes(), ElementsAre("no-such-function"));
  EXPECT_THAT(report("hotspots --metric cycles", 2).codes(), ElementsAre("usage"));
  write("empty.tarry", MadeProfile().encode());
  for (const std::string command : {"hotspots", "callgraph --tree", "annotate --function main", "events"}) {
    EXPECT_THAT(report(command + " empty.tarry", 3).codes(), ElementsAre("no-samples")) << command;
  }
  EXPECT_EQ(run("tarry export empty.tarry --format folded -o out").status, 3);
  EXPECT_FALSE(exists("out"));
}

TEST_F(Rankings, TocAndEventsListWhatIsThere) {
  const Report contents = report("toc");
  EXPECT_THAT(contents["threads"].texts("name"), ElementsAre("app", "worker"));
  EXPECT_THAT(contents["modules"].numbers("samples"), ElementsAre(600, 350));
  EXPECT_THAT(succeed("tarry toc"), HasSubstr("worker"));
  EXPECT_EQ(report("events --pid 20")["metrics"].dump(),
            R"([{"name":"cpu-time","samples":300,"total":300000000,"unit":"ns"}])");
}

TEST_F(Rankings, ExportReplacesOnlyAReportAndOnlyWithForce) {
  succeed("tarry export --format folded -o out");
  EXPECT_EQ(read("out"), stacks(""));
  EXPECT_EQ(run("tarry export --format folded -o out").status, 1);
  succeed("tarry export --format folded -f -o out --pid 20");
  EXPECT_EQ(read("out"), stacks("--pid 20"));
  EXPECT_EQ(run("tarry export --format folded -f -o split.cpp").status, 1);
  EXPECT_EQ(run("tarry export p.tarry --format folded -f -o ./p.tarry").status, 2);
}

TEST_F(Rankings, TextEndsWithACommandThatWorks) {
  for (const std::string command : {"p.tarry", "hotspots --by thread", "callgraph --pid 10", "toc", "events"}) {
    const std::string text = succeed("tarry " + command);
    const std::string next = text.substr(text.rfind("Next: ") + 6);
    EXPECT_THAT(succeed(next), HasSubstr("p.tarry")) << next;
  }
}

TEST_F(Rankings, TextFitsTheTerminalAndHonoursNoColor) {
  MadeProfile made;
  write("p.tarry", made.add("main;start_" + std::string(300, 'x') + "_end", 200).encode());
  const std::string text = succeed("COLUMNS=70 tarry hotspots | grep -v Next:");
  EXPECT_THAT(text, ::testing::ContainsRegex("start_x+…x+_end"));
  EXPECT_EQ(run("COLUMNS=70 tarry hotspots | grep -v Next: | LC_ALL=C.UTF-8 grep -E '.{71}'").output, "");
  EXPECT_THAT(Process(folder(), "tarry hotspots", Process::Terminal).wait().output, HasSubstr("\033["));
  EXPECT_THAT(Process(folder(), "NO_COLOR=1 tarry hotspots", Process::Terminal).wait().output, Not(HasSubstr("\033")));
  EXPECT_THAT(succeed("tarry --color always hotspots"), HasSubstr("\033["));
}

TEST_F(Rankings, NamesStayText) {
  MadeProfile made;
  write("p.tarry", made.on_thread(1, 1, "\033[2J").add("main;evil\033]0\a\xC2\x9B\xFF\nname", 200).encode());
  for (const std::string command : {"hotspots", "hotspots --json", "callgraph --tree", "toc", "hotspots --thread x",
                                    "annotate --function evil --mode source", "export --format folded"}) {
    const std::string text = run("tarry " + command + " 2>&1").output;
    EXPECT_EQ(text.find_first_of("\033\a\x9B\xFF"), std::string::npos) << command;
    EXPECT_THAT(text, Not(HasSubstr("\nname")));
  }
}

TEST_F(Rankings, VeryDeepStacksAreHandled) {
  std::string stack = "main";
  for (int depth = 0; depth < 50'000; ++depth) stack += ";odd;even";
  MadeProfile made;
  write("p.tarry", made.add(stack, 100).encode());
  EXPECT_EQ(report("hotspots").total_share("odd"), 100);
  EXPECT_EQ(report("callgraph --invert --top 50")["tree"].size(), 50);
  EXPECT_EQ(stacks(""), stack + " 100000000\n");
}

}  // namespace
}  // namespace tarry::testing
