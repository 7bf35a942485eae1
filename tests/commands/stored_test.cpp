// Files that every later release must open: `spans` is of version 2 of the format, and the others of version 1. Never
// record them again.

#include <filesystem>

#include <tarry/base/file.h>
#include <tarry/formats/tarry/framing.h>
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

TEST_F(Stored, AFlagOfTheFittingReportIsObeyed) {
  EXPECT_EQ(report(TARRY_TESTS_FOLDER "/stored/causal.tarry --by module")["by"].text(), "module");
  EXPECT_EQ(report(TARRY_TESTS_FOLDER "/stored/calls.tarry --by file")["by"].text(), "file");
}

TEST_F(Stored, AWindowOfAHeapIsExportedWithoutTheRest) {
  succeed("tarry export " TARRY_TESTS_FOLDER "/stored/alloc.tarry --format tarry --window-ms 0..10 -o part.tarry");
  const Report heap = report("heap part.tarry");
  EXPECT_EQ(heap["sizes"].size(), 0);
  EXPECT_EQ(heap["timeline"].series("totals").back(), 0);
}

TEST_F(Stored, TheSchemaDescribesEveryField) {
  write("tarry.proto", read_file(TARRY_TESTS_FOLDER "/../src/tarry/formats/tarry/tarry.proto").value_or(""));
  for (const auto& entry : std::filesystem::directory_iterator(TARRY_TESTS_FOLDER "/stored")) {
    if (entry.path().extension() != ".tarry") continue;
    const std::unique_ptr<ByteSource> source = open_file_source(entry.path());
    ChunkReader chunks(*source);
    // Messages that follow each other read as one.
    std::string payloads;
    while (const std::optional<std::string_view> payload = chunks.next()) payloads += *payload;
    write("chunks", payloads);
    const std::string text = succeed("protoc --decode tarry.Chunk tarry.proto <chunks");
    EXPECT_THAT(text, HasSubstr("locations {")) << entry.path();
    // protoc gives a field that it does not know by its number.
    EXPECT_THAT(text, Not(::testing::ContainsRegex("\n *[0-9]+[: ]"))) << entry.path();
  }
}

}  // namespace
}  // namespace tarry::testing
