// Samples, threads and names in bundles of every generation.

#include <tarry/base/text.h>
#include <tests/instruments/made_bundle.h>

namespace tarry::testing {
namespace {

class Generations : public BundleTest, public ::testing::WithParamInterface<Generation> {
 protected:
  /// The leaves are on the last byte of their functions and the call is main's last instruction, so an address that is
  /// off by one gets the wrong name.
  static MadeBundle sampled_bundle() {
    MadeBundle bundle = usual_bundle(GetParam());
    bundle.run().add_time(7, 0, {kHalf + 0xF, kMain + 0x40}, 120);
    bundle.run().add_time(8, 5, {kSqrt + 0x1F, kTiny + 8, kMain + 8}, 60);
    bundle.run().add_time(8, 5, {kTiny, kMain + 8}, 15);
    bundle.run().add_time(8, 5, {}, 5);
    return bundle;
  }

  static constexpr const char* kStacks =
      "[no stack] 5000000\nmain;half(long) 120000000\nmain;tiny 15000000\nmain;tiny;sqrt 60000000\n";
};

TEST_P(Generations, GiveTheSameStacksLinesAndThreads) {
  save(sampled_bundle().files());
  EXPECT_EQ(stacks(), kStacks);
  const Report lines = report("hotspots x.trace --by line");
  EXPECT_THAT(lines.codes(), ::testing::IsSubsetOf({"no-debug-info"}));
  EXPECT_EQ(lines["rows"][0]["file"].text(), "/src/main.c");
  EXPECT_EQ(lines["rows"][0]["line"].number(), 215);
  EXPECT_EQ(lines["rows"].named("main")["line"].number(), 163);
  EXPECT_EQ(lines["rows"].named("sqrt")["module"].text(), "libm.dylib");
  EXPECT_THAT(lines["cpus"].texts("kind"), ElementsAre("E", "P"));
  EXPECT_EQ(stacks("--thread 'Main Thread' --pid 42"), "main;half(long) 120000000\n");
  EXPECT_EQ(report("toc x.trace")["processes"][0]["name"].text(), "app");
}

TEST_P(Generations, OpenZippedAndAsTheNewestProfile) {
  save(sampled_bundle().files());
  EXPECT_EQ(succeed("tarry export --format folded"), kStacks);
  succeed(
      "mkdir -p __MACOSX/x.trace && touch __MACOSX/x.trace/._form.template && zip -qr outer.zip x.trace __MACOSX && "
      "cd x.trace && zip -qr ../inner .");
  for (const std::string name : {"outer.zip", "inner.zip", "x.trace/"})
    EXPECT_EQ(succeed("tarry export --format folded " + name), kStacks);
}

TEST_P(Generations, AreReadFromTheRawTableAloneOrTheProfileAlone) {
  MadeBundle bundle = sampled_bundle();
  bundle.run().tables.pop_front();
  save(bundle.files());
  EXPECT_EQ(stacks(), kStacks);
  bundle = sampled_bundle();
  bundle.run().tables.pop_back();
  save(bundle.files());
  EXPECT_EQ(stacks(), kStacks);
}

INSTANTIATE_TEST_SUITE_P(, Generations,
                         ::testing::Values(Generation::V8, Generation::V9, Generation::V13, Generation::V134,
                                           Generation::V264));

class Bundles : public BundleTest {
 protected:
  MadeBundle bundle_ = usual_bundle();
};

TEST_F(Bundles, ShowInlinedCallsFromTheirSymbolArchives) {
  bundle_.run().add_time(7, 0, {kHalf + 0x10, kMain + 8}, 100);
  save(bundle_.files());
  EXPECT_EQ(stacks(), "main;half(long);burn 100000000\n");
  EXPECT_EQ(stacks("--no-inlines"), "main;half(long) 100000000\n");
  EXPECT_THAT(report("annotate x.trace --function __Z4halfl --mode source")["lines"].numbers("line"),
              ElementsAre(216, 200));
  EXPECT_THAT(report("annotate x.trace --function half").codes(), Contains("no-code"));
}

TEST_F(Bundles, OpenTheLastRunThatHasDataAndSaySo) {
  bundle_.run(1).add_time(7, 0, {kTiny}, 1);
  bundle_.run(2).add_time(7, 0, {kSqrt}, 2);
  bundle_.run(10).add_time(7, 0, {kSqrt}, 0);
  save(bundle_.files());
  EXPECT_EQ(stacks(), "sqrt 2000000\n");
  EXPECT_THAT(run("tarry x.trace").errors, HasSubstr("This is run 2"));
  EXPECT_EQ(stacks("--run 1"), "tiny 1000000\n");
  EXPECT_THAT(report("hotspots x.trace --run 10", 3).codes(), ElementsAre("no-samples"));
  EXPECT_THAT(run("tarry x.trace --run 3").errors, HasSubstr("only: 1, 2, 10"));
}

TEST_F(Bundles, KeepWaitingTimeApart) {
  bundle_.run().add_time(7, 0, {kTiny}, 3, "Blocked");
  bundle_.run().add_time(7, 0, {kSqrt}, 1);
  save(bundle_.files());
  EXPECT_EQ(stacks(), "sqrt 1000000\n");
  EXPECT_EQ(stacks("--metric wait-time"), "tiny 3000000\n");
}

TEST_F(Bundles, ClearPointerAuthenticationAndSkipUnknownCallers) {
  bundle_.run().add_time(7, 0, {kSqrt, 0x5A2B'4380'0000'0000 | (kTiny + 8), kMain + 8}, 1);
  bundle_.run().add_time(7, 0, {kHalf, ~uint64_t{0}, kMain + 8}, 1);
  save(bundle_.files());
  EXPECT_EQ(stacks(), "main;half(long) 1000000\nmain;tiny;sqrt 1000000\n");
}

TEST_F(Bundles, FindTheCallerOfAFramelessLeafInTheLinkRegister) {
  MadeRun& run = bundle_.run();
  auto& rows =
      run.table("time-sample", {{"cp-user-callstack", "CoreProfileCallstack"}, {"sample-type", "TimeSample"}}).rows;
  rows.push_back({1, run.thread(42, 7), run.callstack({kSqrt, kMain + 8}, kTiny + 8), 0});
  rows.push_back({2, run.thread(42, 7), run.callstack({kHalf + 8, kMain + 8}, kHalf + 4), 0});
  rows.push_back({3, run.thread(42, 7), run.callstack({kTiny, kMain + 8}, kMain + 8), 0});
  rows.push_back({4, run.thread(42, 7), run.callstack({kMain, kMain}), 3});
  save(bundle_.files());
  EXPECT_EQ(stacks(), "main;half(long) 1\nmain;tiny 1\nmain;tiny;sqrt 1\n");
}

TEST_F(Bundles, NameImagesOfTheSharedCacheAndImagesThatReplaceOthers) {
  bundle_.images.push_back(
      {"/usr/lib/libz.dylib", std::string(16, 1), 0x190004000, 0x1000, {{"_inflate", 0, 64}}, false, 0, 0x190000000});
  // The clock starts at tick 1000, and 24,000 ticks are a millisecond.
  bundle_.images.push_back(
      {"/build/later.dylib", std::string(16, 2), kLibrary, 0x4000, {{"_later", 0x100, 64}}, false, 1000 + 24'000 * 5});
  bundle_.run().add_time(7, 0, {0x190004000}, 1);
  bundle_.run().add_time(7, 0, {kSqrt}, 10);
  save(bundle_.files());
  EXPECT_EQ(stacks(), "inflate 1000000\nlater 7000000\nsqrt 3000000\n");
}

TEST_F(Bundles, ListSlidesAndLetTheUserOverrideThem) {
  bundle_.run().add_time(7, 0, {kTiny + 0x4000}, 1);
  save(bundle_.files());
  const Report app = report("slide x.trace")["images"].named("app");
  EXPECT_EQ(app["slide"].number(), 0x4000);
  EXPECT_EQ(app["load_address"].number(), kApp);
  EXPECT_EQ(stacks(), "app+0x100005060 1000000\n");
  EXPECT_EQ(stacks("--slide 0x8000"), "tiny 1000000\n");
  EXPECT_EQ(stacks("--slide app=32768"), "tiny 1000000\n");
  EXPECT_EQ(run("tarry x.trace --slide other=0").status, 2);
}

TEST_F(Bundles, WithoutFormTemplateTakeImagesFromLoadEventsOrRankSlides) {
  MadeRun& made = bundle_.run();
  made.add_time(7, 0, {kHalf, kMain + 8}, 3);
  made.add_time(7, 0, {kTiny, kMain + 16}, 1);
  const auto save_interrupted = [&] {
    BundleFiles files = bundle_.files();
    std::erase_if(
        files, [](const auto& file) { return file.first == "form.template" || file.first.ends_with("_descriptor"); });
    save(files);
  };
  save_interrupted();
  const Report unnamed = report("hotspots x.trace");
  EXPECT_EQ(unnamed["rows"][0]["name"].text(), "0x100005040");
  EXPECT_THAT(unnamed.codes(), ::testing::IsSupersetOf({"no-form-template", "no-slide"}));
  const Report best = report("slide x.trace")["candidates"][0];
  EXPECT_EQ(best["slide"].number(), 0x4000);
  EXPECT_EQ(best["hottest"].text(), "half(long)");
  const std::string named = "main;half(long) 3000000\nmain;tiny 1000000\n";
  EXPECT_EQ(stacks("--slide 0x4000"), named);

  made.table("kdebug", {{"class", "KDebug"},
                        {"subclass", "KDebug"},
                        {"code", "KDebug"},
                        {"arg1", "Uint64"},
                        {"arg2", "Uint64"},
                        {"arg3", "Uint64"}})
      .rows = {{1, made.thread(43, 9), 31, 5, 0, 0xAAAAAAAAAAAAAAAA, 0xAAAAAAAAAAAAAAAA, kApp + 0x20},
               {2, made.thread(42, 7), 31, 5, 0, 0xAAAAAAAAAAAAAAAA, 0xAAAAAAAAAAAAAAAA, kApp}};
  save_interrupted();
  EXPECT_EQ(stacks(), named);
  EXPECT_THAT(report("slide x.trace")["images"].texts("source"), ElementsAre("load event"));
}

}  // namespace
}  // namespace tarry::testing
