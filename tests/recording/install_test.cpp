// tarry as it is installed, away from its build tree.

#include <tarry/base/text.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

using Installed = RecordingTest;

TEST_F(Installed, TheProgramTheLibraryAndTheHelpWork) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "a program without the sanitizer cannot load this library";
#endif
  succeed("cmake --install '" TARRY_BUILD_FOLDER "' --prefix \"$PWD/first\" && mv first moved");
  build("allocs");
  succeed("moved/bin/tarry record -t alloc -o p.tarry ./allocs 1");

  succeed("cp -r '" TARRY_TESTS_FOLDER "/../examples/hotspots' example");
  write("example/more.cpp", R"(
    #include <tarry/tarry.h>
    #include <cstdio>
    int main() {
      if (tarry::api::record({{"./allocs", "1"}, "own.tarry", false, "alloc"}) != 0) return 1;
      tarry::api::Profile profile("own.tarry", {"allocations"});
      std::puts(profile.callers("no such").diagnostics.back().code.c_str());
      std::printf("%d\n", profile.callees("main").rows.size() > 0 && profile.callees("main").diagnostics.size() == profile.hotspots().diagnostics.size());
      profile.write("pprof", "own.pb.gz");
    })");
  succeed(
      "echo 'add_executable(more more.cpp)\ntarget_link_libraries(more tarry::tarry)' >>example/CMakeLists.txt && "
      "cmake -S example -B example/build -G Ninja -DCMAKE_PREFIX_PATH=\"$PWD/moved\" && cmake --build example/build");
  const Report top = report("hotspots p.tarry")["rows"][0];
  EXPECT_THAT(succeed("example/build/hotspots p.tarry"),
              ::testing::StartsWith(top["self"].dump() + " bytes\t" + top["name"].text()));
  EXPECT_THAT(run("example/build/hotspots allocs.cpp").errors, HasSubstr("not a profile"));
  EXPECT_EQ(succeed("example/build/more"), "no-such-function\n1\n");
  EXPECT_EQ(report("hotspots own.pb.gz")["total"].number(), report("heap own.tarry")["allocations"].number());
  const std::string symbols = succeed("nm -DC --defined-only moved/lib*/libtarry.so");
  EXPECT_THAT(split(trim(symbols), '\n'), Each(HasSubstr("tarry::api")));

  EXPECT_THAT(read("moved/share/man/man1/tarry.1"), HasSubstr("fail\\-above"));
  EXPECT_EQ(succeed("source moved/share/bash-completion/completions/tarry; COMP_WORDS=(tarry diff --fa) COMP_CWORD=2; "
                    "_tarry tarry --fa; echo \"${COMPREPLY[@]}\"; _tarry tarry s --format; echo \"${COMPREPLY[@]}\""),
            "--fail-above\nsvg\n");
}

}  // namespace
}  // namespace tarry::testing
