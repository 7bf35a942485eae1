// A recording is never lost, and a message says where it is.

#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Output : public RecordingTest {
 protected:
  Output() { build("split"); }

  void expect_profile(const std::string& file) const {
    EXPECT_GT(report("hotspots " + file).total_share("half"), 20) << file;
    EXPECT_EQ(report("toc " + file)["ending"].text(), "exited with status 0");
  }
};

TEST_F(Output, AFolderThatIsRemovedIsMadeAgain) {
  succeed("mkdir -p a/b && tarry record -o a/b/p.tarry -- sh -c './split 20; rm -r a'");
  expect_profile("a/b/p.tarry");
  const Finished finished = run("mkdir c && cd c && tarry record -o p.tarry -- sh -c '../split 20; rm -r ../c'");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.errors, HasSubstr("/c/p.tarry"));
  expect_profile("c/p.tarry");
}

TEST_F(Output, AProfileThatIsMovedOrCrowdedOutIsNamed) {
  for (const auto& [mishap, place] :
       {std::pair("mv a moved", "moved/p.tarry"), std::pair("tarry record -f -o a/p.tarry true", "a/p_2.tarry"),
        std::pair("rm -r a; touch a", "p.tarry")}) {
    const Finished finished =
        run(std::string("rm -rf a; mkdir a; tarry record -o a/p.tarry -- sh -c './split 30; ") + mishap + "'");
    EXPECT_EQ(finished.status, 0) << mishap;
    EXPECT_THAT(finished.errors, ::testing::ContainsRegex(std::string("The profile is in (/.*/)?") + place));
    expect_profile(place);
  }
}

TEST_F(Output, OneThatIsWrittenOverIsNotCalledKept) {
  const Finished finished = run("tarry record -o p.tarry -- sh -c './split 20; : >p.tarry'");
  EXPECT_EQ(finished.status, 125);
  EXPECT_THAT(finished.errors, ::testing::AllOf(HasSubstr("written over p.tarry"), Not(HasSubstr("is in"))));
}

TEST_F(Output, RecordingsThatStartAtOnceEachGetAName) {
  EXPECT_EQ(succeed("for i in $(seq 12); do tarry record echo ran & done | wc -l; ls *.tarry | wc -l"), "12\n12\n");
}

TEST_F(Output, AnExportIsOfTheFileThatWasOpened) {
  // The FIFO holds the export up between its two readings.
  succeed("tarry record -o p.tarry ./split 20 && tarry record -o other.tarry ./split 60 && mkfifo held");
  const uint64_t total = report("hotspots p.tarry")["total"].number();
  succeed("tarry export p.tarry --format tarry -o held & sleep 1; mv other.tarry p.tarry; cat held >copy; wait $!");
  EXPECT_EQ(report("hotspots copy")["total"].number(), total);
}

TEST_F(Output, OddNamesGiveValidFiles) {
  write("odd.folded",
        "main;a\xef\xbf\xbf"
        "b 500\n");
  succeed("tarry export odd.folded --format svg -o odd.svg && xmllint --noout odd.svg");
  write("odd.c", "void 𠮷() {} int main() { 𠮷(); }");
  succeed("gcc -g -finstrument-functions odd.c -o odd && tarry record -t calls -o p.tarry ./odd");
  succeed("tarry export p.tarry --format xray-yaml -o p.yaml");
  EXPECT_THAT(report("calls p.yaml")["rows"].texts("name"), Contains("𠮷"));
}

TEST_F(Output, TheProgramRunsOnWhenTheRecorderLacksMemory) {
  write("many.c",
        "#include <stdio.h>\n#include <stdlib.h>\nvoid* volatile kept;\n"
        "int main() { for (int i = 0; i < 12000000; ++i) kept = malloc(16); puts(kept ? \"done\" : \"failed\"); }");
  const Finished finished =
      run("gcc -g many.c -o many && ulimit -v 1500000 && tarry record -t alloc -o p.tarry ./many");
  EXPECT_EQ(finished.output, "done\n");
  EXPECT_GT(report("heap p.tarry")["allocations"].number(), 100'000);
}

TEST_F(Output, XctraceIsNotSaidToHaveSpoken) {
  EXPECT_THAT(run("XCTRACE_BIN=/bin/false tarry record --recorder xctrace true").errors, HasSubstr("printed nothing"));
}

}  // namespace
}  // namespace tarry::testing
