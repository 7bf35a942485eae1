#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Cargo : public ScratchTest {
 protected:
  Cargo() {
    write("Cargo.toml", "[workspace]\nmembers = ['app', 'engine']\n[profile.release]\nstrip = true\n");
    write("engine/Cargo.toml", "[package]\nname = 'engine'\nversion = '0.1.0'\nedition = '2021'\n");
    write("engine/src/lib.rs",
          "#[inline(never)]\npub fn churn(rounds: u64) -> u64 {\n"
          "    (0..rounds).fold(1, |x: u64, i| x.wrapping_mul(x) ^ i)\n}\n");
    write("app/Cargo.toml",
          "[package]\nname = 'app'\nversion = '0.1.0'\nedition = '2021'\n"
          "[dependencies]\nengine = { path = '../engine' }\n[features]\nloud = []\n");
    write("app/examples/demo.rs", "fn main() { println!(\"{}\", engine::churn(300_000_000)); }\n");
    write("app/src/main.rs",
          "fn main() { println!(\"{} {:?}\", cfg!(feature = \"loud\"), std::env::args().nth(1)); }\n");
  }
};

TEST_F(Cargo, AReleaseExampleHasNamesAndLines) {
  const std::string manifest = read("Cargo.toml");
  const Finished finished = run("cargo tarry --release --example demo --no-open -t 'Time Profiler'");
  ASSERT_EQ(finished.status, 0) << finished.errors;
  EXPECT_THAT(finished.errors, ::testing::ContainsRegex("engine::churn[^\n]* lib.rs:[23]"));
  const Report found = report("hotspots target/tarry/demo_time_*.tarry");
  EXPECT_GT(found.total_share("engine::churn"), 90);
  EXPECT_THAT(found["rows"].named("engine::churn")["file"].text(), ::testing::EndsWith("lib.rs"));
  EXPECT_EQ(found["rows"].named("engine::churn")["line"].number(), 2);
  EXPECT_EQ(read("Cargo.toml"), manifest);
}

TEST_F(Cargo, FlagsAndArgumentsArePassedOn) {
  EXPECT_EQ(succeed("cd engine && tarry cargo --manifest-path ../Cargo.toml -p app --features loud -- --release"),
            "true Some(\"--release\")\n");
  write("app/tests/slow.rs", "#[test]\nfn works() {}\n");
  EXPECT_THAT(succeed("tarry cargo --test slow"), HasSubstr("test works ... ok"));
  write("app/src/bin/other.rs", "fn main() {}\n");
  EXPECT_THAT(run("tarry cargo").errors, HasSubstr("several programs: app, other"));
}

TEST_F(Cargo, ACompileErrorComesThrough) {
  write("app/examples/demo.rs", "fn main() { missing(); }\n");
  const Finished finished = run("cargo tarry --release --example demo");
  EXPECT_EQ(finished.status, 101);
  EXPECT_THAT(finished.errors, HasSubstr("cannot find function `missing`"));
  EXPECT_FALSE(exists("target/tarry"));
}

TEST_F(Cargo, TheProgramIsSignedForXctrace) {
  write("bin/codesign", "#!/bin/sh\ncat \"$5\"; echo \" $1 $2 $3 $4 ${6##*/}\"\n");
  write("bin/xcrun", "#!/bin/sh\necho \"$@\"\n");
  const std::string output =
      run("chmod +x bin/* && PATH=$PWD/bin:$PATH tarry cargo --recorder xctrace -t alloc").output;
  EXPECT_THAT(output, HasSubstr("get-task-allow</key><true/></dict></plist> -s - -f --entitlements app"));
  EXPECT_THAT(output, ::testing::ContainsRegex("xctrace record --template Allocations --output .*target/tarry/app_"));
}

TEST_F(Cargo, ATargetRunsAsCargoRunsIt) {
  const std::string source =
      "fn main() { let mut all: Vec<_> = std::env::vars().filter(|v| v.0 != \"_\" && !v.0.starts_with(\"RUST\"))"
      ".collect(); all.sort(); println!(\"{:?} {:?} {:?} {}\", all, std::env::current_dir(), "
      "std::env::args().skip(1).collect::<Vec<_>>(), cfg!(debug_assertions)); }\n";
  write("app/src/main.rs", source);
  write("app/benches/look.rs", source);
  write("app/Cargo.toml", read("app/Cargo.toml") + "[[bench]]\nname = 'look'\nharness = false\n");
  write(".cargo/config.toml", "[env]\nFROM_CONFIG = 'yes'\n");
  for (const auto& [verb, flags] : {std::pair("run", " -- a 'b c'"), std::pair("bench", " --bench look -- a")}) {
    const std::string alone = succeed(std::string("cargo ") + verb + flags);
    EXPECT_THAT(alone, HasSubstr("FROM_CONFIG"));
    EXPECT_EQ(succeed(std::string("tarry cargo") + flags), alone) << verb;
  }
  EXPECT_THAT(succeed("cd app && tarry toc"), HasSubstr("look_time_"));
}

TEST_F(Cargo, ALibrarysTestsRunForATargetThatHasItsOwnRunner) {
  write("engine/src/lib.rs", read("engine/src/lib.rs") + "#[test]\nfn slow() { assert!(churn(20_000_000) > 0); }\n");
  const std::string host = succeed("cargo -vV | sed -n 's/^host: //p' | tr -d '\\n'");
  write(".cargo/config.toml", "[target." + host + "]\nrunner = 'false'\n");
  EXPECT_THAT(succeed("tarry cargo -p engine --lib -o p.tarry --target " + host), HasSubstr("test slow ... ok"));
  EXPECT_GT(report("hotspots p.tarry").total_share("engine::churn"), 80);
}

}  // namespace
}  // namespace tarry::testing
