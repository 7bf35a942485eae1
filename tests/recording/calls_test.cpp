// Recording with -t calls.

#include <tarry/base/text.h>
#include <tests/support/call_counts.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Tracing : public ScratchTest {
 protected:
  static constexpr const char* kWithGcc = "g++ -O2 -g -pthread -finstrument-functions ";

  void build_cases(const char* compiler = kWithXray) const {
    succeed(std::string(compiler) + "-DEVENTS=2 call_cases.cpp -o cases");
  }
  Finished trace(const std::string& arguments) const { return run("tarry record -t calls -f -o p.tarry " + arguments); }
  CallCounts counts() const { return counts_in(report("calls")); }
  uint64_t figure(const std::string& function, const char* key) const {
    return report("calls")["rows"].named(function)[key].number();
  }
};

TEST_F(Tracing, EveryScenarioHasItsTrueCounts) {
  for (const char* compiler : {kWithXray, kWithGcc}) {
    build_cases(compiler);
    for (const auto& [scenario, truth] : true_counts()) {
      trace("./cases " + scenario);
      EXPECT_EQ(counts(), truth) << compiler << scenario;
      EXPECT_LT(figure("main", "total"), 60 * kSecond) << scenario;
    }
  }
}

TEST_F(Tracing, MillionsOfCallsAreExactOnTwoThreads) {
  succeed(std::string(kWithXray) + "calls.cpp -o calls");
  const std::string output = succeed("./calls 1");
  EXPECT_THAT(trace("./calls 1").output, HasSubstr(output.substr(output.find("checksum"))));
  trace("./calls 2000 2");
  EXPECT_EQ(counts(), (CallCounts{{"next_random", 1'020'000},
                                  {"mix", 1'440'000},
                                  {"apply", 508'000},
                                  {"evaluate", 1'020'000},
                                  {"build", 4000},
                                  {"digest", 4000},
                                  {"run_round", 4000},
                                  {"worker", 2},
                                  {"main", 1}}));
  EXPECT_LE(read("p.tarry").size(), 8 * 4'000'000);
  EXPECT_LT(figure("evaluate", "total"), figure("run_round", "total"));
  EXPECT_THAT(report("calls --by thread --function mix")["rows"].numbers("count"), ElementsAre(720'000, 720'000));
}

TEST_F(Tracing, TimeGoesWhereItWasSpent) {
  build_cases();
  trace("./cases tail");
  EXPECT_GE(figure("tail_a", "min"), kMillisecond);
  EXPECT_GT(folded().share({"main", "tail_a", "tail_b", "tail_c"}), 90);
  for (const auto& [scenario, catcher, thrower] :
       {std::tuple("exception", "catcher", "thrower"), std::tuple("longjmp", "jump_top", "jumper")}) {
    trace(std::string("./cases ") + scenario);
    EXPECT_GE(figure(catcher, "self"), 10 * kMillisecond);
    EXPECT_LT(figure(thrower, "median"), kMillisecond);
    EXPECT_EQ(figure(thrower, "inferred"), 5);
    EXPECT_THAT(report("calls").codes(), Contains("inferred-calls"));
  }
  trace("./cases catch-loop");
  EXPECT_THAT(succeed("tarry export --format folded --metric calls"), HasSubstr("main;mid 5000\n"));
}

TEST_F(Tracing, CallsAfterAThrowAreNotInsideTheThrower) {
  write("land.cpp", R"(
    #include <csetjmp>
    #define TRACED extern "C" __attribute__((noinline, xray_always_instrument))
    volatile int sink;
    std::jmp_buf buffer;
    TRACED void after() { sink = 1; }
    TRACED void thrower(bool jumps) { if (jumps) std::longjmp(buffer, 1); throw 1; }
    __attribute__((noinline, xray_never_instrument)) void deeper() { volatile char room[999]; after(); room[0] = 0; }
    TRACED void catcher() {
      try { thrower(false); } catch (int) { deeper(); }
      if (setjmp(buffer) == 0) thrower(true);
      deeper();
      sink = 2;
    })");
  write("host.c",
        "#include <dlfcn.h>\nint main() { ((void (*)())dlsym(dlopen(\"./land.so\", RTLD_NOW), \"catcher\"))(); return "
        "0; }");
  succeed(
      "clang++-19 -O2 -fxray-instrument -shared -fPIC land.cpp -o land.so && gcc host.c -o c_host && "
      "gcc host.c -Wl,--no-as-needed -lstdc++ -o cxx_host");
  for (const char* host : {"./c_host", "./cxx_host"}) {
    EXPECT_EQ(trace(host).status, 0);
    EXPECT_EQ(succeed("tarry export --format folded --metric calls"),
              "catcher 1\ncatcher;after 2\ncatcher;thrower 2\n");
  }
}

TEST_F(Tracing, AJumpToUntracedCodeIsPointedOut) {
  write("nap.c",
        "#include <unistd.h>\n__attribute__((noinline)) int nap(int n) { return usleep(n); }\n"
        "int main(int n) { return nap(n) + 1; }");
  succeed("clang-19 -O2 -w -fxray-instrument -fxray-instruction-threshold=1 nap.c -o nap");
  EXPECT_THAT(trace("./nap").errors, HasSubstr("-fno-optimize-sibling-calls"));
  EXPECT_EQ(figure("nap", "inferred"), 1);
}

TEST_F(Tracing, SignalHandlersLoseNothing) {
  build_cases();
  for (const std::string flags : {"", "-e GLIBC_TUNABLES=glibc.pthread.rseq=0"}) {
    const uint64_t handled = std::stoul(trace(flags + " ./cases signals").output);
    EXPECT_EQ(counts(),
              (CallCounts{{"main", 1}, {"interrupted", 1}, {"in_handler", handled}, {"leaf", 1'000'000 + handled}}));
  }
}

TEST_F(Tracing, ArgumentsAndEventsAreKept) {
  build_cases();
  trace("./cases args");
  const Report slowest = report("calls --function with_arg")["slowest"];
  EXPECT_THAT(slowest.numbers("argument"), ::testing::UnorderedElementsAre(100, 101, 102, 103, 104));
  EXPECT_EQ(slowest[0]["callers"][0].text(), "main");
  trace("./cases event");
  const Report events = report("calls")["events"];
  EXPECT_THAT(events.texts("data"), ElementsAre("hello", "typed!", "hello", "typed!", "hello", "typed!"));
  EXPECT_EQ(events[1]["type"].number(), 7);
}

TEST_F(Tracing, VectorArgumentsSurviveTheHooks) {
  write("sum.c",
        "#include <stdio.h>\n__attribute__((noinline)) double add(double a, double b, long c, long d, long e, long f, "
        "long g, long h) { return a + b + c + d + e + f + g + h; }\n"
        "int main(int n) { double s = 0; for (int i = 0; i < 300000; ++i) s = add(s, n, i, n, -i, n, n + 1, n); "
        "printf(\"%.0f\", s); }");
  succeed("clang-19 -O2 -w -fxray-instrument -fxray-instruction-threshold=1 -fno-pie -no-pie sum.c -o sum");
  EXPECT_EQ(trace("./sum").output, "1800000");
}

TEST_F(Tracing, LibrariesAreTracedFromTheirConstructors) {
  write("part.c",
        "volatile int sink;\n__attribute__((noinline)) void NAME(void) { sink = 1; }\n"
        "__attribute__((constructor)) void START(void) { NAME(); sink = 2; }");
  write("host.c",
        "#include <dlfcn.h>\nvoid linked(void);\nint main() { linked(); for (int i = 0; i < 2; ++i) {"
        "void* part = dlopen(i ? \"libtwo.so\" : \"libone.so\", RTLD_NOW); ((void (*)(void))dlsym(part, i ? \"two\" : "
        "\"one\"))(); dlclose(part); } }");
  succeed(
      "for name in linked one two; do clang-19 -O2 -fxray-instrument -fxray-instruction-threshold=1 -shared -fPIC "
      "-DNAME=$name -DSTART=start_$name part.c -o lib$name.so; done && gcc host.c -L. -llinked -Wl,-rpath,'$ORIGIN' -o "
      "host");
  EXPECT_EQ(trace("./host").status, 0);
  EXPECT_EQ(
      counts(),
      (CallCounts{{"linked", 2}, {"one", 2}, {"two", 2}, {"start_linked", 1}, {"start_one", 1}, {"start_two", 1}}));
}

TEST_F(Tracing, ALibrarysInlineFunctionIsTheSameInAnyKindOfExecutable) {
  write("twice.h", "inline int twice(int number) { return 2 * number; }\n");
  write("twice.c", "#include \"twice.h\"\nextern int twice(int);\n");
  write("host.c", "#include \"twice.h\"\nint main(int count, char** words) { return twice(count) - 2; }\n");
  succeed("gcc -g -shared -fPIC twice.c -o libtwice.so");
  for (const std::string kind : {"-fpie -pie", "-fno-pie -no-pie"}) {
    succeed("clang-19 -O2 -g -finstrument-functions " + kind + " host.c -L. -ltwice -Wl,-rpath,'$ORIGIN' -o host");
    trace("./host");
    EXPECT_EQ(counts(), (CallCounts{{"main", 1}, {"twice", 1}})) << kind;
    EXPECT_EQ(figure("twice", "line"), 1) << kind;
  }
}

TEST_F(Tracing, CallsAreNotChargedWithPageFaultsOfTheTrace) {
  write("faults.c", R"(
    #include <stdio.h>
    #include <sys/resource.h>
    __attribute__((noinline)) void leaf(void) { __asm__ volatile(""); }
    int main(void) {
      struct rusage before, after;
      getrusage(RUSAGE_THREAD, &before);
      for (int call = 0; call < 20000; ++call) leaf();
      getrusage(RUSAGE_THREAD, &after);
      printf("%ld\n", after.ru_minflt - before.ru_minflt);
    })");
  succeed("gcc -O2 -D_GNU_SOURCE -finstrument-functions faults.c -o faults");
  EXPECT_LT(std::stol(trace("./faults").output), 20);  // The events fill 234 pages.
  EXPECT_EQ(figure("leaf", "count"), 20'000);
}

TEST_F(Tracing, FiltersLeaveOutCallsAndSaySo) {
  build_cases();
  trace("--skip mid ./cases simple");
  EXPECT_EQ(counts(), (CallCounts{{"main", 1}, {"simple", 1}, {"leaf", 20}}));
  EXPECT_THAT(report("calls").codes(), Contains("filtered-calls"));
  trace("--only 'm*' ./cases simple");
  EXPECT_EQ(counts(), (CallCounts{{"main", 1}, {"mid", 10}}));
  trace("--min-duration 1900us ./cases longjmp");
  EXPECT_EQ(counts(), (CallCounts{{"main", 1}, {"jump_top", 5}}));
  trace("--delay 300ms --time-limit 200ms ./cases wrap");
  EXPECT_EQ(counts(), (CallCounts{{"main", 0}, {"sleeper", 0}}));
  EXPECT_NEAR(report("calls --window-ms 350..400")["rows"][0]["total"].number(), 50e6, 3e6);

  trace("--keep-last 64K ./cases signals");
  EXPECT_THAT(counts().at("leaf"), ::testing::AllOf(::testing::Gt(5000), ::testing::Lt(20'000)));
  EXPECT_GT(folded().share_from("main"), 99);
}

TEST_F(Tracing, AProgramWithoutInstrumentationIsToldTheFlags) {
  const Finished finished = trace("true");
  EXPECT_EQ(finished.status, 0);
  for (const char* flag : {"-fxray-instrument", "-finstrument-functions", "instrument-xray"})
    EXPECT_THAT(finished.errors, HasSubstr(flag));
  EXPECT_THAT(report("calls", 3).codes(), Contains("no-instrumentation"));
}

TEST_F(Tracing, ACallLastsUntilItsThreadEnds) {
  write("ends.c", R"(#include <pthread.h>
#include <unistd.h>
void* exits(void* unused) { usleep(200000); pthread_exit(0); }
void* is_cancelled(void* unused) { for (;;) pause(); }
int main() {
  pthread_t first, second;
  pthread_create(&first, 0, exits, 0);
  pthread_create(&second, 0, is_cancelled, 0);
  pthread_join(first, 0);
  pthread_cancel(second);
  pthread_join(second, 0);
  usleep(200000);
})");
  succeed("gcc -g -finstrument-functions ends.c -o ends");
  trace("./ends");
  for (const char* name : {"exits", "is_cancelled"})
    EXPECT_NEAR(share(figure(name, "total"), figure("main", "total")), 0.5, 0.1) << name;
}

TEST_F(Tracing, HooksFitASmallStackAndKeepVectorArguments) {
  write("small.c", R"(#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
typedef double Wide __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
ucontext_t outside, inside;
Wide sum, one;
__attribute__((noinline)) Wide add(Wide a, Wide b) { return a + b; }
void body() { for (int i = 0; i < 100000; ++i) sum = add(sum, one + 1); }
int main() {
  char* pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, 4096, PROT_NONE);
  getcontext(&inside);
  inside.uc_stack = (stack_t){pages + 4096, 0, 3072};
  inside.uc_link = &outside;
  makecontext(&inside, body, 0);
  swapcontext(&outside, &inside);
  printf("%.0f\n", sum[sizeof sum / sizeof sum[0] - 1]);
})");
  for (const std::string compiler : {"gcc -march=native -finstrument-functions",
                                     "clang-19 -march=native -fxray-instrument -fxray-instruction-threshold=1"}) {
    succeed(compiler + " -O1 -Wl,-z,now small.c -o small");
    EXPECT_EQ(trace("./small").output, "100000\n") << compiler;
    EXPECT_EQ(figure("add", "count"), 100'000) << compiler;
  }
}

}  // namespace
}  // namespace tarry::testing
