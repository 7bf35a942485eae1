// What limits a profile is said, with its cause.

#include <tests/support/made_profile.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Health : public ScratchTest {
 protected:
  std::vector<std::string> codes() const {
    write("p.tarry", made_.encode());
    return report("hotspots").codes();
  }

  MadeProfile made_;
};

TEST_F(Health, TooFewSamples) {
  made_.add("main;work", 25);
  EXPECT_THAT(codes(), ElementsAre("too-few-samples"));
  EXPECT_THAT(run("tarry hotspots").errors, HasSubstr("only 25 samples, a share can be off by 20 points"));
}

TEST_F(Health, LostSamples) {
  made_.add("main;work", 300).profile.status.lost_samples = 100;
  EXPECT_THAT(codes(), ElementsAre("lost-samples"));
  EXPECT_THAT(run("tarry hotspots").errors, HasSubstr("100 samples (25.0%)"));
}

TEST_F(Health, LowerRateThanAsked) {
  made_.add("main;work", 250).profile.run.requested_rate = 1000;
  made_.profile.status.cpu_time = kSecond;
  EXPECT_THAT(codes(), ElementsAre("low-rate"));
  EXPECT_THAT(run("tarry hotspots").errors, HasSubstr("250 samples a second, not the 1000"));
}

TEST_F(Health, ShallowAndCutStacks) {
  made_.add("main;work", 40).next.quality = StackQuality::CutNoRules;
  made_.add("[truncated];libjit:run", 160);
  EXPECT_THAT(codes(), ElementsAre("truncated-stacks", "shallow-stacks"));
  EXPECT_THAT(run("tarry hotspots").errors,
              HasSubstr("80.0% of the stacks end in code that cannot be unwound (libjit)"));
}

TEST_F(Health, AnUnnamedLocationIsNotNamedFromAnotherBuild) {
  build("split");
  Profile& profile = made_.profile;
  const ModuleId module = profile.intern(Module{profile.intern(path("split")), profile.intern("0123456789abcdef")});
  made_.add(profile.intern(Stack{made_.stack_of("main"), profile.location_at(module, {0x11d0})}), 200);
  EXPECT_THAT(codes(), ElementsAre("binary-mismatch", "no-symbols"));
  EXPECT_EQ(report("hotspots").self_share("split+0x11d0"), 100);
}

TEST_F(Health, AProgramThatWaitedIsToldSo) {
  made_.profile.run.requested_rate = 1000;
  made_.profile.status.duration = kSecond;
  write("p.tarry", made_.encode());
  const Finished finished = run("tarry hotspots");
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.errors, HasSubstr("It was waiting"));
  EXPECT_EQ(finished.output, "");
}

}  // namespace
}  // namespace tarry::testing
