// Very Sleepy captures, pprof and folded stacks.

#include <tests/support/corpus.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

using Imports = ScratchTest;

TEST_F(Imports, RealCapturesOfVerySleepyHaveTheirExpectedValues) {
  SKIP_WITHOUT_CORPUS();
  for (CorpusRow& row : corpus_table("sleepy/expected.tsv")) {
    SCOPED_TRACE(row["file"] + " " + row["collapse"]);
    const Report found = report("callgraph " + corpus_path("sleepy/" + row["file"]) +
                                (row["collapse"] == "on" ? " --collapse system" : ""));
    EXPECT_NEAR(found["total"].number() / 1e9, std::stod(row["total_weight_s"]), 1e-5);
    EXPECT_EQ(found["samples"].number(), std::stoul(row["samples"]));
    for (const std::string leader : {"excl1", "excl2", "excl3", "incl1", "incl2", "incl3"}) {
      if (row[leader + "_function"].empty()) continue;
      double seconds = 0;
      for (const Report& function : found["rows"].items()) {
        if (function["name"].text() == row[leader + "_function"] &&
            (row[leader + "_module"].empty() || function["module"].text() == row[leader + "_module"]))
          seconds += function[leader[0] == 'e' ? "self" : "total"].fraction() / 1e9;
      }
      EXPECT_NEAR(seconds, std::stod(row[leader + "_s"]), 1e-5) << leader;
    }
    const std::vector<std::string> codes = found.codes();
    EXPECT_EQ(std::ranges::count(codes, "garbage-stacks") + std::ranges::count(codes, "shallow-stacks") > 0,
              !row["file"].starts_with("gprof2dot"));
  }
}

TEST_F(Imports, RealPprofAndFoldedFilesHaveTheirTotals) {
  SKIP_WITHOUT_CORPUS();
  for (CorpusRow& row : corpus_table("interchange/SOURCES.tsv")) {
    if (!row["file"].ends_with(".folded")) continue;
    const auto expected = std::ranges::find_if(row, [](const auto& cell) { return cell.second.starts_with("total "); });
    EXPECT_EQ(report("hotspots " + corpus_path("interchange/" + row["file"]))["total"].number(),
              std::stoul(expected->second.substr(6)));
  }
  const Report go = report("hotspots " + corpus_path("interchange/simple.pprof"));
  EXPECT_EQ(go["total"].number(), 1500 * kMillisecond);
  EXPECT_EQ(go["rows"].named("main.alpha")["self"].number(), 480 * kMillisecond);
  EXPECT_EQ(go["rows"].named("main.beta")["self"].number(), 390 * kMillisecond);
}

TEST_F(Imports, AllThreeLayoutsOfVerySleepyGiveTheSameStacks) {
  const auto capture = [&](const std::string& symbols, const std::string& stacks) {
    write("Symbols.txt", symbols);
    write("Callstacks.txt", stacks);
    write("Stats.txt", "Filename: C:\\app.exe\r\nDuration: 4.0\r\nSamples: 400\r\n");
    succeed("rm -f c.sleepy && zip -q c.sleepy *.txt");
    return succeed("tarry export c.sleepy --format folded");
  };
  const std::string expected = "main 1000000000\nmain;work 3000000000\n";
  EXPECT_EQ(capture("sym1 \"app\" \"main\" \"c:\\a.c\" 1\r\nsym2 \"app\" \"work\" \"c:\\a.c\" 5\r\n",
                    "3.0 sym2 sym1\r\n1.0 sym1\r\n"),
            expected);
  const std::string by_address = "0x10 \"app\" \"main\" \"c:\\\\a.c\" 1\r\n0x20 \"app\" \"work\" \"c:\\\\a.c\" 5\r\n";
  EXPECT_EQ(capture(by_address, "3,0 0x20 0x10\r\n1,0 0x10\r\n"), expected);
  write("Threads.txt", "7\r\nworker\r\n8\r\n-\r\n");
  EXPECT_EQ(capture(by_address, "0x20 0x10\r\n7 2.0 8 1.0\r\n0x10\r\n8 1.0\r\n"), expected);
  EXPECT_EQ(report("hotspots c.sleepy --thread worker")["total"].number(), 2 * kSecond);
}

TEST_F(Imports, FoldedStacksAreReadAsPeopleSaveThem) {
  const std::string stacks = "main;f(int, int) 300\nmain;g 200\n";
  write("plain", stacks);
  for (const char* command :
       {"gzip <plain | tarry export -", "zstd -q <plain >z && tarry export z", "sed 's/$/\\r/' plain | tarry export -",
        "tr '\\n' '\\r' <plain | tarry export -", "iconv -t UTF-16 plain | tarry export -",
        "(printf '\\357\\273\\277'; cat plain) | tarry export -"})
    EXPECT_EQ(succeed(std::string(command) + " --format folded"), stacks) << command;
  write("noisy", stacks + "perf: a warning\n");
  EXPECT_THAT(report("hotspots noisy").codes(), Contains("skipped-lines"));
}

TEST_F(Imports, FoldedStacksMayHaveFractionsOrTwoColumns) {
  write("p.folded", "main;parse 900.5\nmain;lex 800.25\nmain;draw 3.25\nmain;load 50.0\n");
  EXPECT_EQ(report("hotspots p.folded")["total"].number(), 1754);
  write("p.folded", "main;parse 0.003\nmain;lex 0.001\n");
  EXPECT_EQ(report("hotspots p.folded").self_share("parse"), 75);
  write("p.folded", "main;parse 100 400\nmain;draw 300 10\n");
  EXPECT_THAT(report("counters p.folded")["rows"].named("parse").series("values"), ElementsAre(100, 400));
  EXPECT_THAT(report("hotspots p.folded").codes(), Contains("other-events"));
  write("p.folded", "main;worker 1 30\nmain;worker 2 10\n");
  EXPECT_EQ(report("hotspots p.folded").self_share("worker 1"), 75);
}

TEST_F(Imports, PprofDropsTheFramesThatItNamesAndInventsNoStates) {
  write("p.folded", "main;load;pool_get;note 3000\nmain;save;pool_put;note 1000\n");
  succeed("tarry export p.folded --format pprof | gunzip >plain.pb");
  // A field that is added at the end counts like any other. The new string's index is the count of those before.
  const std::string strings = succeed("protoc --decode_raw <plain.pb | grep -c '^6[: ]'");
  const std::string pattern = "pool_(?:get|put)";
  write("dropped.pb", read("plain.pb") + std::string{6 << 3 | 2, static_cast<char>(pattern.size())} + pattern +
                          std::string{7 << 3, static_cast<char>(std::stoi(strings))});
  EXPECT_EQ(succeed("tarry export dropped.pb --format folded"), "main;load 3000\nmain;save 1000\n");

  write("wall.pb", std::string("\x0a\x04\x08\x01\x10\x02\x12\x02\x10\x05\x32\0\x32\x04wall\x32\x0bnanoseconds", 31));
  const Report wall = report("hotspots wall.pb");
  EXPECT_EQ(wall["metric"]["name"].text(), "wall-time");
  EXPECT_FALSE(wall.has("thread_states") && wall["thread_states"].size() > 0);
}

}  // namespace
}  // namespace tarry::testing
