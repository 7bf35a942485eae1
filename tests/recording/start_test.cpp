// What `record` does before the program runs.

#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Start : public RecordingTest {};

TEST_F(Start, AnUnwritableOutputFailsBeforeTheProgramRuns) {
  for (const std::string output : {"missing/p.tarry", "/dev/full", "."}) {
    const Finished finished = run("tarry record -o " + output + " -- touch ran");
    EXPECT_EQ(finished.status, 125);
    EXPECT_THAT(finished.errors, HasSubstr("cannot write " + output));
    EXPECT_FALSE(exists("ran"));
  }
}

TEST_F(Start, OnlyForceReplacesAndOnlyAProfile) {
  record("true");
  const std::string profile = read("p.tarry");
  EXPECT_EQ(succeed("stat -c %a p.tarry"), "600\n");
  EXPECT_THAT(run("tarry record -o p.tarry -- true").errors, HasSubstr("p.tarry exists"));
  EXPECT_EQ(run("tarry record -f -o p.tarry -- ./missing").status, 127);
  EXPECT_EQ(read("p.tarry"), profile);
  EXPECT_EQ(succeed("ls p.tarry*"), "p.tarry\n");

  const std::string source = read("split.cpp");
  EXPECT_THAT(run("tarry record -f -o split.cpp -- true").errors, HasSubstr("is not a profile or report"));
  EXPECT_EQ(read("split.cpp"), source);
  write("work/x.trace/form.template", "");
  EXPECT_EQ(run("zip -qr backup.zip work split.cpp && tarry record -f -o backup.zip -- true").status, 125);
}

TEST_F(Start, AProgramThatCannotStartLeavesNoFile) {
  EXPECT_EQ(run("tarry record -o p.tarry -- ./split.cpp").status, 126);
  const Finished not_on_path = run("tarry record -o p.tarry -- split.cpp");
  EXPECT_EQ(not_on_path.status, 127);
  EXPECT_THAT(not_on_path.errors, HasSubstr("Did you mean ./split.cpp?"));
  EXPECT_FALSE(exists("p.tarry"));
}

TEST_F(Start, TheProgramsWordsPassUnchanged) {
  EXPECT_EQ(succeed("tarry record -o a.tarry -- printf '%s|' -f '[a,b]' -- '' --help"), "-f|[a,b]|--||--help|");
  EXPECT_EQ(succeed("tarry record -o b.tarry printf '%s|' -f -- x"), "-f|--|x|");
}

TEST_F(Start, TheProgramInheritsNothingOfTarrys) {
  const std::string inspect = "sh -c 'ls /proc/$$/fd; grep ^Sig[BI] /proc/self/status; ulimit -n; nice'";
  EXPECT_EQ(succeed("tarry record -o p.tarry -- " + inspect), succeed(inspect));
}

TEST_F(Start, TheDefaultNameIsPortableAndNeverTaken) {
  succeed("cp /bin/true 'a:b c' && tarry record './a:b c' && tarry record './a:b c'");
  EXPECT_EQ(succeed("ls | grep -cE '^a_b_c_time_[0-9]{4}-[0-9-]{5}_[0-9]{6}(_2)?\\.tarry$'"), "2\n");
}

TEST_F(Start, WrongUsageIsNamed) {
  for (const std::string flags : {"--rate 0", "--time-limit soon", "-t nonsense", "-e NAME", "--nonsense"}) {
    EXPECT_EQ(run("tarry record " + flags + " -- touch ran").status, 2) << flags;
  }
  EXPECT_EQ(run("tarry record").status, 2);
  EXPECT_FALSE(exists("ran"));
}

TEST_F(Start, AProgramThatOnlyWaitsGetsTheReason) {
  record("sleep 0.4", "--delay 200");
  const Report hotspots = report("hotspots --window-ms ..390", 3);
  EXPECT_THAT(hotspots["rows"].items(), IsEmpty());
  EXPECT_THAT(hotspots.codes(), Contains(::testing::AnyOf("no-samples", "empty-window")));
}

TEST_F(Start, AProgramThatEndsDuringTheDelayGetsTheReason) {
  EXPECT_THAT(record("true", "--delay 1m"), HasSubstr("before the --delay"));
}

TEST_F(Start, ARateBeyondTheKernelsLimitIsReported) {
  build("split");
  record("./split 5", "--rate 1000000");
  EXPECT_THAT(report("hotspots").codes(), Contains("low-rate"));
  const Report contents = report("toc");
  EXPECT_GT(contents["total"].number(), contents["cpu_time"].number() * 9 / 10);
}

}  // namespace
}  // namespace tarry::testing
