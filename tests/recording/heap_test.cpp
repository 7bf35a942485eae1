// Recording with -t alloc: what it counts, and where it charges it.

#include <unistd.h>

#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Heap : public ScratchTest {
 protected:
  Report heap_of(const std::string& command, const std::string& flags = "") const {
    succeed("tarry record -t alloc -f -o p.tarry " + flags + " -- " + command);
    return report("heap");
  }
  void build_cases(const std::string& flags = "") const { build("heaps", "-std=c++20 -pthread " + flags); }

  /// Allocations, bytes, peak and leaked bytes.
  static std::vector<uint64_t> figures(const Report& heap, const std::string& name) {
    const Report row = heap["rows"].named(name);
    return {row["allocations"].number(), row["bytes"].number(), row["peak_bytes"].number(),
            row["leaked_bytes"].number()};
  }

  void expect_every_function(const std::string& flags) const {
    using ::testing::_;
    EXPECT_EQ(succeed("tarry record -t alloc -f -o p.tarry " + flags + " -- ./heaps functions"), "bad_alloc\n");
    const Report heap = report("heap");
    EXPECT_THAT(figures(heap, "c_functions"), ElementsAre(8, 2550, _, 0));
    EXPECT_THAT(figures(heap, "cxx_operators"), ElementsAre(12, 1536, _, 0));
    EXPECT_THAT(figures(heap, "failed_realloc"), ElementsAre(1, 77, _, 77));
    EXPECT_THAT(figures(heap, "containers"), ElementsAre(1000, 40000, 40000, 0));
    EXPECT_EQ(heap["leaked_bytes"].number(), 77);
    const Report mapped = report("heap --sort mapped")["rows"].named("map_pages");
    EXPECT_EQ(mapped["mapped_bytes"].number(), 140 * getpagesize());
    EXPECT_EQ(mapped["mapped_peak_bytes"].number(), 100 * getpagesize());
    EXPECT_EQ(mapped["mapped_live_bytes"].number(), 90 * getpagesize());
  }
};

TEST_F(Heap, GivesEachSiteToTheByte) {
  build("allocs", "-pthread");
  for (const std::string threads : {"1", "2"}) {
    const Report heap = heap_of("./allocs 1000000 " + threads);
    EXPECT_THAT(figures(heap, "churn_malloc"), ElementsAre(600'000, 38'400'000, 0, 0));
    EXPECT_THAT(figures(heap, "churn_new"), ElementsAre(400'000, 80'000'000, 0, 0));
    EXPECT_THAT(figures(heap, "build_peak"), ElementsAre(1024, 67'108'864, 67'108'864, 0));
    EXPECT_THAT(figures(heap, "leak"), ElementsAre(1000, 1'000'000, 0, 1'000'000));
    EXPECT_NEAR(heap["peak_bytes"].number(), 67'108'864, 671'088);
    EXPECT_EQ(heap["leaked_bytes"].number(), 1'000'000);
    EXPECT_EQ(heap["rows"].named("churn_new")["short_lived"].number(), 400'000);
    EXPECT_EQ(std::ranges::max(heap["timeline"].series("totals")), heap["peak_bytes"].number());
    EXPECT_THAT(heap["sizes"].numbers("allocations"), Contains(600'000));
    EXPECT_THAT(heap.codes(), IsEmpty());
  }
}

TEST_F(Heap, EveryReportTakesItsMetrics) {
  build("allocs", "-pthread");
  heap_of("./allocs 10000");
  for (const auto& [sort, first] :
       {std::pair("peak", "build_peak()"), std::pair("leaked", "leak()"), std::pair("count", "churn_malloc(long)"),
        std::pair("short-lived", "churn_malloc(long)")}) {
    EXPECT_EQ(report(std::string("heap --sort ") + sort)["rows"][0]["name"].text(), first);
  }
  EXPECT_EQ(report("heap --skip 'churn_*' --sort allocations")["rows"][0]["name"].text(), "churn(long)");
  EXPECT_EQ(report("hotspots --metric bytes")["rows"].named("churn_new")["self"].number(), 800'000);
  EXPECT_EQ(report("callgraph --metric allocations")["rows"].named("churn")["total"].number(), 10'000);
  EXPECT_THAT(succeed("tarry annotate --metric leaked --function leak --mode source"),
              ::testing::ContainsRegex("100.0%[^\n]*malloc\\(1000\\)"));
  EXPECT_THAT(succeed("tarry export --format folded --metric peak"), HasSubstr("main;build_peak() 67108864\n"));
  EXPECT_THAT(succeed("tarry p.tarry"), ::testing::ContainsRegex("peak +leaked.*size up to"));
}

TEST_F(Heap, SeesEveryFunctionOfEachAllocator) {
  build_cases();
  expect_every_function("");
  expect_every_function("-e LD_PRELOAD=libjemalloc.so.2");
  build_cases("-l:libtcmalloc_minimal.so.4");
  succeed("tarry record -t alloc -f -o p.tarry -- ./heaps functions");
  EXPECT_EQ(figures(report("heap"), "cxx_operators").at(1), 1536);
  EXPECT_EQ(figures(report("heap"), "c_functions").at(1), 2550);
}

TEST_F(Heap, WhatTheRuntimesKeepIsNoLeak) {
  for (const char* flags : {"", "-static-libstdc++"}) {
    build_cases(flags);
    const Report heap = heap_of("./heaps library");
    EXPECT_EQ(heap["leaked_bytes"].number(), 0);
    EXPECT_GT(heap["runtime_kept_bytes"].number(), 70'000);
  }
  EXPECT_EQ(succeed("tarry record -t alloc -f -o p.tarry -- ./heaps library"), "0\n");
  EXPECT_THAT(run("tarry hotspots --metric leaked").errors, HasSubstr("nothing leaked"));
}

TEST_F(Heap, FollowsThreadsProcessesAndLibraries) {
  using ::testing::_;
  build_cases();
  EXPECT_THAT(figures(heap_of("./heaps hand-over"), "produce"),
              ElementsAre(200'000, 9'600'000, ::testing::Le(6 * 48), 0));

  const Report threads = heap_of("./heaps threads");
  EXPECT_THAT(figures(threads, "hold_together"), ElementsAre(8, 8'000'000, 8'000'000, 0));
  EXPECT_THAT(figures(threads, "hold_alone"), ElementsAre(6000, _, 0, 0));

  EXPECT_THAT(figures(heap_of("sh -c './heaps processes; true'"), "leak"), ElementsAre(4, 32'107, _, 32'100));

  write("one.c", "#include <stdlib.h>\nvoid* volatile kept;\nvoid NAME(void) { kept = malloc(SIZE); }");
  succeed(
      "gcc -g -shared -fPIC -DNAME=first -DSIZE=111 one.c -o first.so && "
      "gcc -g -shared -fPIC -DNAME=second -DSIZE=222 one.c -o second.so");
  const Report plugins = heap_of("./heaps plugins");
  EXPECT_EQ(figures(plugins, "first").back(), 111);
  EXPECT_EQ(figures(plugins, "second").back(), 222);
}

TEST_F(Heap, StacksAreWhole) {
  for (const char* flags : {"", "-O0"}) {
    build_cases(flags);
    heap_of("./heaps stacks");
    const Report graph = report("callgraph --metric leaked");
    for (const auto& [name, bytes] : {std::pair("from_left", 1000), std::pair("from_right", 1000),
                                      std::pair("recurse", 11), std::pair("in_handler", 13), std::pair("main", 2024)}) {
      EXPECT_EQ(graph["rows"].named(name)["total"].number(), bytes) << name;
    }
  }
  EXPECT_THAT(heap_of("./heaps too-deep").codes(), Contains("truncated-stacks"));
  EXPECT_EQ(figures(report("heap"), "leak").back(), 11);
}

TEST_F(Heap, OnlyTheCallersOfTheAllocatorNeedLines) {
  write("fresh.cpp", "int main() { int* volatile block = new int[1 << 20]; delete[] block; }");
  build("fresh");
  EXPECT_THAT(heap_of("./fresh").codes(), Not(Contains("no-debug-info")));
  build("fresh", "-g0");
  EXPECT_THAT(heap_of("./fresh").codes(), Contains("no-debug-info"));
}

TEST_F(Heap, RustIsChargedToItsOwnFunctions) {
  write("grow.rs", R"(
#[inline(never)]
fn gather() -> Vec<String> { (0..1000).map(|number| format!("{number:100}")).collect() }
#[inline(never)]
fn forget() { std::mem::forget(kept(vec![1u8; 5000])); }
fn kept<T>(value: T) -> T { unsafe { std::arch::asm!("/* {0} */", in(reg) &value) }; value }
fn main() { kept(gather()); forget(); })");
  succeed("rustc -O -g grow.rs");
  const Report heap = heap_of("./grow");
  EXPECT_THAT(heap["rows"][0]["name"].text(), HasSubstr("grow::gather"));
  EXPECT_EQ(figures(heap, "grow::forget").back(), 5000);
}

TEST_F(Heap, SamplingGivesEstimatesAndSaysSo) {
  build("allocs", "-pthread");
  const Report heap = heap_of("./allocs 2000000 2", "--sample 16K");
  EXPECT_THAT(heap.codes(), Contains("estimates"));
  EXPECT_THAT(report("callgraph").codes(), Contains("estimates"));
  EXPECT_NEAR(figures(heap, "churn_malloc").at(0), 1'200'000, 120'000);
  EXPECT_NEAR(figures(heap, "churn_new").at(1), 160e6, 16e6);
  EXPECT_NEAR(heap["peak_bytes"].number(), 67e6, 3e6);
  EXPECT_EQ(figures(heap, "churn_new").back(), 0);
}

TEST_F(Heap, APluginWithDeepBindingIsSeen) {
  write("deep.c",
        "#include <stdlib.h>\nvoid* volatile kept;\nvoid take(void* block) { free(block); }\n"
        "void lose() { kept = malloc(5000); }");
  write("host.c", R"(#include <dlfcn.h>
#include <stdlib.h>
void* hand_over() { return malloc(1000); }
int main(int argc, char** argv) {
  void* plugin = dlopen("./deep.so", RTLD_DEEPBIND | (argc > 1 ? RTLD_LAZY : RTLD_NOW));
  for (int i = 0; i < 10; ++i) ((void (*)(void*))dlsym(plugin, "take"))(hand_over());
  for (int i = 0; i < 10; ++i) ((void (*)())dlsym(plugin, "lose"))();
})");
  succeed("gcc -g -shared -fPIC deep.c -o deep.so && gcc -g host.c -o host");
  for (const char* command : {"./host", "./host lazy"}) {
    const Report heap = heap_of(command);
    EXPECT_THAT(figures(heap, "hand_over"), ElementsAre(10, 10'000, 0, 0));
    EXPECT_THAT(figures(heap, "lose"), ElementsAre(10, 50'000, 50'000, 50'000));
  }
}

TEST_F(Heap, ALeakIsNeitherTheRuntimesNorShortLivedAndTripsTheGate) {
  write("leak.c",
        "#include <stdlib.h>\nvolatile size_t huge = 1ul << 60;\n"
        "int main(int argc, char** argv) { void* p = malloc(72 * 1024); if (realloc(p, huge) || argc > 1) free(p); }");
  succeed("gcc -g -w leak.c -o leak && tarry record -t alloc -o clean.tarry ./leak frees");
  const Report heap = heap_of("./leak");
  EXPECT_EQ(heap["leaked_bytes"].number(), 72 * 1024);
  EXPECT_EQ(heap["short_lived"].number(), 0);
  const Report diff = report("diff clean.tarry p.tarry --metric leaked --fail-above 5%", 4);
  EXPECT_EQ(diff["before"].number(), 0);
  EXPECT_EQ(diff["after"].number(), 72 * 1024);
  EXPECT_EQ(report("diff p.tarry clean.tarry --metric leaked --fail-above 5%")["after"].number(), 0);
  EXPECT_EQ(report("diff clean.tarry clean.tarry --metric leaked --fail-above 0%")["after"].number(), 0);
  EXPECT_EQ(run("tarry record -t alloc --rate 5 ./leak").status, 2);
}

}  // namespace
}  // namespace tarry::testing
