// Recording with a stand-in for xctrace.

#include <tests/instruments/made_bundle.h>

namespace tarry::testing {
namespace {

/// Like the real one, it ends with 54 when it is interrupted, and saves only then.
constexpr const char* kStandIn = R"(#!/bin/sh
printf '%s|' "$@" >arguments
output=$5
save() { sleep 0.3; cp -r x.trace "$output"; exit 54; }
case $3 in
  Broken) echo 'Cannot find template' >&2; exit 0 ;;
  Endless) trap save INT; echo recording; while :; do sleep 0.1; done ;;
  *) save ;;
esac
)";

class Xctrace : public BundleTest {
 protected:
  Xctrace() {
    MadeBundle bundle = usual_bundle();
    bundle.run().add_time(7, 0, {kHalf + 4, kMain + 8}, 120);
    save(bundle.files());
    write("xctrace", kStandIn);
    succeed("chmod +x xctrace");
  }

  static std::string recording(const std::string& flags) {
    return "XCTRACE_BIN=./xctrace exec tarry record --recorder xctrace -o new.trace " + flags;
  }
};

TEST_F(Xctrace, TheBundleDecidesAndNotTheStatus) {
  const Finished finished = run(recording("--time-limit 2s -e A=b -- ./app 'two words'"));
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.errors, HasSubstr("half(long)"));
  EXPECT_EQ(read("arguments"),
            "record|--template|Time Profiler|--output|new.trace|--time-limit|2000ms|--env|A=b|--target-stdin|-|"
            "--target-stdout|-|--launch|--|./app|two words|");

  const Finished broken = run(recording("-f -t Broken -- ./app"));
  EXPECT_EQ(broken.status, 125);
  EXPECT_THAT(broken.errors, HasSubstr("Cannot find template"));
  EXPECT_TRUE(exists("new.trace/form.template"));
}

TEST_F(Xctrace, CtrlCWaitsForTheSave) {
  Process tarry(folder(), recording("-t Endless -- ./app"), Process::Terminal);
  ASSERT_TRUE(tarry.shows("recording"));
  tarry.type("\x03");
  EXPECT_TRUE(tarry.shows("half(long)"));
  EXPECT_EQ(tarry.wait().status, 0);
}

TEST_F(Xctrace, ForceReplacesOnlyATrace) {
  write("new.trace/notes.txt", "mine");
  EXPECT_THAT(run(recording("-f -- ./app")).errors, HasSubstr("is not a trace"));
  succeed("mv new.trace kept && cp -r x.trace new.trace");
  EXPECT_THAT(run(recording("-- ./app")).errors, HasSubstr("exists"));
  EXPECT_EQ(run(recording("-f -t My.tracetemplate --pid 42")).status, 0);
  EXPECT_THAT(read("arguments"), ::testing::ContainsRegex("My.tracetemplate.*--attach.42"));
  EXPECT_EQ(succeed("ls -d new*"), "new.trace\n");
}

}  // namespace
}  // namespace tarry::testing
