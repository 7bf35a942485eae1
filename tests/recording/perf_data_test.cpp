// perf's own files.

#include <tests/support/corpus.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class PerfData : public RecordingTest {
 protected:
  static std::string perf(const std::string& flags) {
    return "perf record -q -N --no-bpf-event -e cpu-clock -F 2000 " + flags;
  }

  static void expect_split(const Report& found) {
    EXPECT_GT(found.total_share("main"), 97);
    EXPECT_NEAR(found.total_share("half"), 50, 8);
    EXPECT_NEAR(found.total_share("inlined_part"), 30, 8);
  }
};

TEST_F(PerfData, RealFilesHaveTheirExpectedValues) {
  SKIP_WITHOUT_CORPUS();
  for (CorpusRow& row : corpus_table("perf/expected.tsv")) {
    SCOPED_TRACE(row["file"] + " " + row["event"]);
    const Report found =
        report("hotspots --by module " + corpus_path("perf/" + row["file"]) + " --event " + row["event"]);
    EXPECT_EQ(found["samples"].number(), std::stoul(row["samples"]));
    EXPECT_EQ(found["total"].number(), std::stoul(row["period_sum"]));
    for (const std::string_view leader : split(row["top_dsos(name=samples/period_sum)"], ';')) {
      const std::string name(leader.substr(0, leader.find('=')));
      const Report module = found["rows"].named(name == "[unknown]" ? "[no module]" : name);
      EXPECT_EQ(name + "=" + module["samples"].dump() + "/" + module["self"].dump(), leader);
    }
  }
}

TEST_F(PerfData, CopiedStacksAreUnwoundInEveryForm) {
  build("split");
  succeed(perf("--call-graph dwarf -o plain sh -c './split 60; true'"));
  succeed(perf("--call-graph dwarf -z -o packed ./split 60 && gzip -1 <plain >zipped"));
  for (const std::string file : {"plain", "packed", "zipped"}) expect_split(report("callgraph " + file));
  expect_split(Report(succeed(perf("--call-graph dwarf -o - ./split 60 | tarry callgraph - --json"))));
  EXPECT_THAT(run("cat plain | tarry hotspots -").errors, HasSubstr("perf record -o -"));

  succeed("head -c $(($(stat -c %s plain) * 3 / 4)) plain >cut");
  EXPECT_THAT(report("callgraph cut").codes(), Contains("damaged-file"));
  expect_split(report("callgraph cut"));
}

TEST_F(PerfData, ChainsAreTrustedOnlyWithFramePointers) {
  build("split", "-O0");
  succeed(perf("-g -o whole ./split 15"));
  expect_split(report("callgraph whole"));
  EXPECT_THAT(report("callgraph whole").codes(), Not(Contains("frame-pointer-stacks")));
  build("split");
  succeed(perf("-g -o broken ./split 30") + " && " + perf("-o flat ./split 30"));
  EXPECT_THAT(report("callgraph broken").codes(), Contains("frame-pointer-stacks"));
  EXPECT_THAT(report("callgraph flat")["diagnostics"].dump(), HasSubstr("only with -g"));
}

TEST_F(PerfData, ARebuiltProgramLendsNoNamesButAStoredCopyKeepsThem) {
  build("split");
  succeed(perf("--call-graph dwarf -o with_id ./split 30") + " && " + perf("-B -o without_id ./split 30"));
  succeed("tarry export with_id --format tarry -o stored && tarry merge -o twice with_id stored");
  build("split", "-O1");
  for (const std::string file : {"with_id", "without_id"}) {
    EXPECT_FALSE(report("callgraph " + file).has_row("half"));
    EXPECT_THAT(report("callgraph " + file).codes(),
                ::testing::AnyOf(Contains("binary-mismatch"), Contains("no-binary")));
  }
  EXPECT_GT(report("annotate stored --function half")["instructions"].size(), 3);
  EXPECT_EQ(report("hotspots twice --by address")["rows"][0]["self"].number(),
            2 * report("hotspots stored --by address")["rows"][0]["self"].number());
}

TEST_F(PerfData, AGroupsCountersAreMetrics) {
  build("faults");
  succeed("perf record -q -N --no-bpf-event -e '{cpu-clock,page-faults}:S' -o group ./faults");
  const uint64_t counted = std::stoul(succeed("perf stat -x, -e page-faults ./faults 2>&1 >/dev/null"));
  EXPECT_NEAR(report("hotspots group --event page-faults")["total"].number(), counted, 0.05 * counted);
}

}  // namespace
}  // namespace tarry::testing
