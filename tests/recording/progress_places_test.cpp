// How --progress counts.

#include <sys/syscall.h>

#include <tarry/base/text.h>
#include <tarry/workflow/open_profile.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class ProgressPlaces : public ScratchTest {
 protected:
  using Visits = std::map<std::string, uint64_t>;
  static constexpr const char* kRecord = "tarry record -t causal -f -o p.tarry ";

  void SetUp() override {
    if (succeed("uname -m") != "x86_64\n") GTEST_SKIP() << "only x86-64 code is patched";
  }

  Visits visits() const {
    const auto opened = or_fail(OpenProfile::open(folder() + "/p.tarry", {}));
    Visits counts;
    for (const ProgressPoint& point : opened->profile().experiments.points) counts[point.name] = point.visits;
    return counts;
  }

  /// Its code ends early in a page, which leaves room for patches.
  void build_places(const std::string& compiler) const {
    write("end.s", ".section .fini, \"ax\"\n.p2align 12, 0x90\nnop\n.section .note.GNU-stack\n");
    succeed(compiler + " -g -pthread -ffunction-sections places.cpp end.s -o places");
  }

  Finished record_without_breakpoints(const std::string& arguments) const {
    return run_denying({SYS_perf_event_open}, kRecord + arguments);
  }

  /// From the comments of places.cpp.
  Visits true_visits() const {
    Visits counts;
    const std::string lines = succeed(R"(sed -nE 's|^KEEP \w+ (\w+).*// ([0-9]+)$|\1 \2|p' places.cpp; )"
                                      R"(grep -nE '^ .*// [0-9]+$' places.cpp | sed -E 's|:.* | |; s|^|places.cpp:|')");
    for (const std::string_view line : split(trim(lines), '\n'))
      counts[std::string(split(line, ' ')[0])] = std::stoul(std::string(split(line, ' ')[1]));
    return counts;
  }
};

TEST_F(ProgressPlaces, PatchesCountExactlyAndChangeNothing) {
  const Visits truth = true_visits();
  ASSERT_EQ(truth.size(), 9);
  for (const char* compiler : {"g++ -O0", "g++ -O2", "g++ -O2 -fno-pie -no-pie", "clang++-19 -O2"}) {
    build_places(compiler);
    const std::string expected = succeed("./places");
    for (const auto& [place, count] : truth) {
      const Finished finished = record_without_breakpoints("--progress " + place + " ./places");
      EXPECT_EQ(finished.output, expected) << compiler << ' ' << place;
      EXPECT_EQ(visits()[place], count) << compiler << ' ' << place << finished.errors;
    }
  }
}

TEST_F(ProgressPlaces, CodeThatALoopJumpsIntoIsLeftAlone) {
  build_places("g++ -Os");
  const Finished finished = record_without_breakpoints("--progress starts_with_a_branch ./places");
  EXPECT_EQ(finished.output, succeed("./places"));
  EXPECT_THAT(finished.errors, HasSubstr("takes hardware breakpoints there, but they are perf events"));
}

TEST_F(ProgressPlaces, EveryRunOfAProgramIsCounted) {
  build_places("g++ -O2");
  record_without_breakpoints(
      "--delay 50ms --progress throws_sometimes --progress runs_everywhere -- sh -c './places; sleep 0.1; ./places'");
  EXPECT_EQ(visits(), (Visits{{"throws_sometimes", 2000}, {"runs_everywhere", 600'000}}));
}

TEST_F(ProgressPlaces, ALibraryIsPatchedUnlessItIsLoadedLate) {
  write("part.c", "void step(void) { for (volatile int i = 0; i < 1000000; ++i) continue; }");
  write("early.c", "void step(void);\nint main(void) { for (int i = 0; i < 7; ++i) step(); }");
  write("late.c",
        "#include <dlfcn.h>\n"
        "int main(void) { for (void (*step)(void) = dlsym(dlopen(\"./libpart.so\", RTLD_NOW), \"step\");;) step(); }");
  succeed("gcc -O2 -g -falign-functions=64 -shared -fPIC part.c -o libpart.so && gcc late.c -o late");
  succeed("gcc early.c -L. -lpart -Wl,-rpath,'$ORIGIN' -o early");
  record_without_breakpoints("--progress step ./early");
  EXPECT_EQ(visits()["step"], 7);

  if (run("tarry record --sampler perf -o time.tarry true").status != 0) GTEST_SKIP() << "perf is denied";
  EXPECT_THAT(run(kRecord + std::string("--progress step --time-limit 1s ./late")).errors,
              HasSubstr("progress-slows-code"));
  EXPECT_GT(visits()["step"], 10);
}

}  // namespace
}  // namespace tarry::testing
