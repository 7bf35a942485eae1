// The preloaded runtime: the ways that a program ends, and the programs that it cannot enter.

#include <unistd.h>

#include <csignal>

#include <tarry/base/text.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Preload : public ScratchTest {
 protected:
  Finished record_heap(const std::string& command) const {
    return run("tarry record -t alloc -f -o p.tarry " + command);
  }
  void build_c(const std::string& name, const std::string& source, const std::string& flags = "") const {
    write(name + ".c", "#include <stdlib.h>\n#include <unistd.h>\nvoid* volatile kept;\n" + source);
    succeed("gcc -g " + name + ".c -o " + name + " " + flags);
  }
  bool has_requests() const { return contains(run("tarry heap p.tarry").output, "respond"); }
};

TEST_F(Preload, AStoppedServerHasItsLiveBytes) {
  build("server");
  for (const int signal : {SIGINT, SIGKILL}) {
    succeed("rm -f p.tarry");
    Process tarry(folder(), "exec tarry record -t alloc -o p.tarry -- sh -c 'echo $$ >pid; exec ./server'");
    ASSERT_TRUE(eventually([&] { return has_requests(); }));
    kill(signal == SIGINT ? tarry.pid() : std::stoi(read("pid")), signal);
    EXPECT_THAT(tarry.wait().errors, ::testing::AllOf(HasSubstr("still live"), Not(HasSubstr("leaked"))));
    const Report respond = report("heap")["rows"].named("respond");
    EXPECT_EQ(respond["leaked_bytes"].number(), 100 * respond["allocations"].number());
    EXPECT_EQ(report("hotspots --metric leaked")["total"].number(), respond["still_live_bytes"].number());
  }
}

TEST_F(Preload, ACrashLosesNothing) {
  build("heaps", "-std=c++20 -pthread");
  for (const auto& [ending, status] : {std::pair("crash", 139), std::pair("_exit", 0)}) {
    EXPECT_EQ(record_heap(std::string("-- ./heaps ") + ending).status, status);
    EXPECT_EQ(report("heap")["rows"].named("leak")["still_live_bytes"].number(), 30'000);
  }
}

TEST_F(Preload, TheProgramOutlivesAKilledRecorder) {
  build_c("stubborn",
          "#include <signal.h>\n#include <stdio.h>\nint main() { signal(SIGTERM, SIG_IGN); kept = malloc(99);"
          "sleep(1); kill(getppid(), SIGKILL); for (int i = 0; i < 1000000; ++i) free(kept = malloc(1));"
          "fclose(fopen(\"done\", \"w\")); }");
  Process tarry(folder(), "tarry record -t alloc -o p.tarry ./stubborn");
  EXPECT_EQ(tarry.wait().status, 125);
  EXPECT_TRUE(eventually([&] { return exists("done"); }));
  const Report heap = report("heap");
  EXPECT_THAT(heap.codes(), Contains("unfinished"));
  EXPECT_EQ(heap["peak_bytes"].number(), 99);
}

TEST_F(Preload, AProgramMayForbidItselfTheTimeStampCounter) {
  build_c("blind",
          "#include <sys/prctl.h>\nint main() { prctl(PR_SET_TSC, PR_TSC_SIGSEGV);"
          "for (int i = 0; i < 3000000; ++i) free(kept = malloc(1)); }");
  for (const std::string flags : {"-t alloc", "-t causal", "--sampler timer"})
    EXPECT_EQ(run("tarry record -f -o p.tarry " + flags + " ./blind").status, 0) << flags;
}

TEST_F(Preload, ADelayLeavesOutEarlierBlocks) {
  build_c("late", "int main() { void* early = malloc(5); sleep(1); free(early); kept = malloc(70); }");
  record_heap("--delay 500ms -- ./late");
  EXPECT_EQ(report("heap")["bytes"].number(), 70);
}

TEST_F(Preload, ProgramsThatItCannotEnterAreRefused) {
  for (const auto& [flags, reason] :
       {std::pair("-static", "linked statically"), std::pair("-static-pie", "linked statically"),
        std::pair("-fsanitize=address", "sanitizer")}) {
    build_c("closed", "int main() { kept = malloc(1); }", flags);
    const Finished finished = record_heap("-- ./closed");
    EXPECT_EQ(finished.status, 125);
    EXPECT_THAT(finished.errors, HasSubstr(reason));
    EXPECT_FALSE(exists("p.tarry"));
  }
  EXPECT_EQ(record_heap("--pid " + std::to_string(getpid())).status, 2);
  if (geteuid() != 0) return;
  EXPECT_THAT(run("cp /bin/true mine && chown 65534 mine && chmod u+s mine && tarry record -t alloc ./mine").errors,
              HasSubstr("setuid"));
}

TEST_F(Preload, ChildrenThatItCannotEnterAreNamed) {
  build_c("closed", "int main() { usleep(300000); }", "-static");
  build_c("around",
          "#include <sys/syscall.h>\nint main() { syscall(SYS_execve, \"/usr/bin/timeout\", "
          "(char*[]){\"timeout\", \"9\", \"./closed\", 0}, 0); }");
  const std::string errors = record_heap("-- sh -c './closed; ./around; env -i sleep 0.3; true'").errors;
  EXPECT_THAT(errors, HasSubstr("closed is linked statically"));
  EXPECT_THAT(errors, HasSubstr("timeout was not started through the C library"));
  EXPECT_THAT(errors, Not(HasSubstr("profile: sleep")));
  if (geteuid() != 0) return;
  EXPECT_THAT(record_heap("-- setpriv --reuid=65534 sleep 0.3").errors, HasSubstr("sleep runs as another user"));
  build_c("dropping", "int main() { setuid(65534); usleep(300000); kept = malloc(70); }");
  EXPECT_THAT(record_heap("-- ./dropping").errors, Not(HasSubstr("not-followed")));
  EXPECT_EQ(report("heap")["bytes"].number(), 70);
}

TEST_F(Preload, AnAllocatorsOwnFunctionsAreNamed) {
  build_c("direct", "void* mallocx(size_t, int); int main() { kept = malloc(1); kept = mallocx(99, 0); }",
          "-l:libjemalloc.so.2");
  EXPECT_THAT(record_heap("-- ./direct").errors, HasSubstr("direct uses mallocx"));
}

TEST_F(Preload, AnEmptyProfileHasItsReason) {
  build_c("own",
          "static char pool[1 << 20]; static size_t used; void free(void* p) {}"
          "void* malloc(size_t size) { return pool + (used += size + 15 & -16) - (size + 15 & -16); }"
          "int main() { kept = malloc(1); }");
  EXPECT_THAT(record_heap("-- ./own").errors, HasSubstr("has a malloc of its own"));
  EXPECT_THAT(report("heap", 3).codes(), Contains("own-allocator"));
  build_c("frugal", "int main() {}");
  EXPECT_EQ(record_heap("-- ./frugal").status, 0);
  EXPECT_THAT(run("tarry heap").errors, HasSubstr("did not call malloc"));
}

TEST_F(Preload, AProgramsOwnOperatorsStayInCharge) {
  write("pool.cpp",
        "#include <cstdio>\n#include <cstddef>\nchar pool[999]; int* volatile kept;\n"
        "[[gnu::noipa]] void* operator new(size_t) { return pool; }\n"
        "[[gnu::noipa]] void operator delete(void*) noexcept { std::puts(\"pool\"); }\n"
        "int main() { kept = new int[3]; delete[] kept; kept = new int; delete kept; }");
  build("pool");
  EXPECT_EQ(record_heap("-- ./pool").output, "pool\npool\n");
}

TEST_F(Preload, ACProgramCanLoadCxx) {
  write("part.cpp",
        "#include <new>\nextern \"C\" int part() { int* volatile kept = new int[5]; (void)kept;\n"
        "try { kept = new int[1UL << 58U]; } catch (const std::bad_alloc&) { return 7; } return 0; }");
  build("part", "-shared -fPIC");
  build_c("host",
          "#include <dlfcn.h>\nint main() { return ((int (*)())dlsym(dlopen(\"./part\", RTLD_NOW), \"part\"))(); }");
  EXPECT_EQ(record_heap("-- ./host").status, 7);
  EXPECT_EQ(report("heap")["leaked_bytes"].number(), 20);
}

TEST_F(Preload, TheProgramBehavesAsItDoesAlone) {
  build("awkward", "-std=c++20");
  write(
      "waiting.c",
      "#include <pthread.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
      "void* work(void* p) { usleep(1); return valloc(1); }\n"
      "__attribute__((constructor)) void start() { pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }");
  succeed("gcc -shared -fPIC -Wl,-z,now waiting.c -o waiting.so");
  for (const std::string what : {"alloc", "causal"}) {
    for (const char* chosen : {"small-stack", "dlerror", "custom-stream", "sandbox", "allow-list", "no-signals",
                               "address-limit", "plugin"}) {
      EXPECT_EQ(succeed("tarry record -f -o p.tarry -t " + what + " ./awkward " + chosen), "fine\n") << what << chosen;
    }
  }
  EXPECT_EQ(read("log"), "onceonce");
  record_heap("./awkward streams");
  EXPECT_EQ(report("heap")["leaked_bytes"].number(), 0);
}

TEST_F(Preload, ALimitOnAddressSpaceLeavesRoomForBoth) {
  build_c("large", "int main() { return !(kept = malloc(300 << 20)); }");
  EXPECT_EQ(record_heap("sh -c 'ulimit -v 400000; exec ./large'").status, 0);
  EXPECT_EQ(report("heap")["leaked_bytes"].number(), 300U << 20U);
}

TEST_F(Preload, TheRuntimeIsFoundUnderAnyPrefix) {
  build_c("small", "int main() { kept = malloc(31); }");
  succeed("cmake --install '" TARRY_BUILD_FOLDER "' --prefix 'odd: prefix' && mv 'odd: prefix' 'moved: here'");
  succeed("'moved: here/bin/tarry' record -t alloc -o p.tarry ./small");
  EXPECT_EQ(report("heap")["leaked_bytes"].number(), 31);
  EXPECT_THAT(run("rm -r moved*/lib*; moved*/bin/tarry record -t alloc ./small").errors,
              HasSubstr("install tarry again"));
}

TEST_F(Preload, ACProgramMayLoadAPluginWithItsOwnCxxLibrary) {
  write("plugin.cpp",
        "#include <iostream>\nextern \"C\" void greet() { std::ios::sync_with_stdio(false); std::cout << \"hi\" << "
        "std::flush; }");
  succeed("g++ -shared -fPIC -static-libstdc++ plugin.cpp -o plugin.so");
  build_c("host",
          "#include <dlfcn.h>\nint main() { ((void (*)())dlsym(dlopen(\"./plugin.so\", RTLD_NOW), \"greet\"))(); }");
  EXPECT_EQ(record_heap("./host").output, "hi");
}

}  // namespace
}  // namespace tarry::testing
