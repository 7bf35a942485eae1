#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class XmlExports : public ScratchTest {
 protected:
  static std::string node(const std::string& table, const std::string& mnemonics, const std::string& rows,
                          int run = 1) {
    std::string schema;
    for (const std::string_view mnemonic : split(mnemonics, ' '))
      schema += fmt::format("<col><mnemonic>{}</mnemonic></col>", mnemonic);
    if (!table.empty()) schema = fmt::format(R"(<schema name="{}">{}</schema>)", table, schema);
    return fmt::format("<node xpath='//trace-toc[1]/run[{}]/data[1]/table[1]'>{}\n{}</node>", run,
                       table.empty() ? "" : schema, rows);
  }

  void save(const std::string& nodes) const {
    write("x.xml", "<?xml version=\"1.0\"?>\n<trace-query-result>" + nodes + "</trace-query-result>\n");
  }

  /// Two rows: the first defines `stack`, which must have id 9, and the second refers to it.
  static std::string two_rows(const std::string& stack) {
    return fmt::format(
        R"x(<row><sample-time>1</sample-time>{}<core id="5" fmt="CPU 3 (E Core)">3</core><weight id="6">1000</weight>{}</row>
                          <row><sample-time>2</sample-time><thread ref="1"/><core ref="5"/><weight ref="6"/><backtrace ref="9"/></row>)x",
        kThread, stack);
  }
  void save_profile(const std::string& stack) const { save(node("time-profile", kColumns, two_rows(stack))); }

  std::string stacks(const std::string& flags = "") const {
    return succeed("tarry export x.xml --format folded " + flags);
  }
  std::string complaint(int status) const {
    const Finished finished = run("tarry x.xml");
    EXPECT_EQ(finished.status, status) << finished.errors;
    return finished.errors;
  }

  static constexpr const char* kColumns = "time thread core weight stack";
  static constexpr const char* kThread =
      R"x(<thread id="1" fmt="io 0x7 (app, pid: 42)"><tid>7</tid><process id="2" fmt="app (42)"><pid>42</pid></process></thread>)x";
  static constexpr const char* kFrames =
      R"x(<frame name="less&lt;a &amp; b&gt;" addr="0x100005001"><binary id="7" name="app" UUID="AAAAAAAA-AAAA-AAAA-AAAA-AAAAAAAAAAAA"
         arch="arm64" load-addr="0x100004000" path="/build/app"/><source line="12"><path>/src/a.c</path></source></frame>
         <frame id="8" name="main" addr="0x100006000"><binary ref="7"/></frame><frame ref="8"/>)x";
  static constexpr const char* kFolded = "main;main;less<a & b> 2000\n";
};

TEST_F(XmlExports, NamedFramesReadTheSameInAllThreeWrappings) {
  for (const char* shape :
       {R"(<backtrace id="9">{}</backtrace>)",
        R"(<tagged-backtrace id="9"><backtrace>{}</backtrace><uint64>0</uint64></tagged-backtrace>)",
        R"(<tagged-backtrace id="9">{}</tagged-backtrace>)"}) {
    save_profile(fmt::format(fmt::runtime(shape), kFrames));
    EXPECT_EQ(stacks("--thread io --pid 42"), kFolded);
    const Report hotspots = report("hotspots x.xml --by address");
    EXPECT_EQ(hotspots["rows"][0]["address"].number(), 0x100001000);
    EXPECT_EQ(hotspots["rows"][0]["line"].number(), 12);
    EXPECT_THAT(hotspots["cpus"].texts("kind"), ElementsAre("E"));
  }
  EXPECT_EQ(report("slide x.xml")["images"][0]["slide"].number(), 0x4000);
}

TEST_F(XmlExports, BareAddressesAreExactOrOneTooHigh) {
  const char* shape =
      R"x(<backtrace id="9" fmt="read ← (2 other frames)"><process ref="2"/><text-addresses>{}</text-addresses>
                         <process ref="2"/><text-addresses>{}</text-addresses></backtrace>)x";
  for (const auto& [leaf, callers] : {std::pair("4096", "8194 12290 0"), std::pair("4097", "8196 12292")}) {
    save_profile(fmt::format(fmt::runtime(shape), leaf, callers));
    const Report rows = report("hotspots x.xml --by address")["rows"];
    EXPECT_EQ(rows[0]["address"].number(), 4096);
    EXPECT_EQ(rows[0]["hint"].text(), "read");
    EXPECT_EQ(report("callgraph x.xml --function read")["callers"].size(), 1);
    EXPECT_EQ(rows[1]["address"].number() / 4, 8192 / 4);
  }
}

TEST_F(XmlExports, FramesAtOneAddressAreInlinedIntoEachOther) {
  save_profile(
      R"(<backtrace id="9"><frame name="inner" addr="0x1001"/><frame name="outer" addr="0x1001"/></backtrace>)");
  EXPECT_EQ(stacks(), "outer;inner 2000\n");
  EXPECT_EQ(stacks("--no-inlines"), "outer 2000\n");
}

TEST_F(XmlExports, RawSamplesLeaveOutStackshots) {
  save(node("time-sample", "time thread thread-state cp-user-callstack sample-type",
            fmt::format(R"(<row><sample-time>1</sample-time>{}<thread-state>Blocked</thread-state><kperf-bt id="9">
                           <text-addresses>4096 8196 0</text-addresses><text-address>4096</text-address></kperf-bt><kind>3</kind></row>
                           <row><sample-time>2</sample-time><thread ref="1"/><thread-state>Running</thread-state><kperf-bt ref="9"/><kind>0</kind></row>)",
                        kThread)));
  EXPECT_EQ(stacks(), "0x2003;0x1000 1\n");
  EXPECT_EQ(report("events x.xml")["metrics"].size(), 1);
}

TEST_F(XmlExports, CountersAndGuidedMetricsBecomeMetrics) {
  save(node(
      "counters-profile", "time stack weight counters-array",
      "<row><sample-time>1</sample-time><sentinel/><pmc-event>500</pmc-event><pmc-events>3 40</pmc-events></row>"));
  EXPECT_EQ(report("counters x.xml")["values"].dump(), "[3,40,500]");

  const char* row =
      "<row><start-time>1</start-time><duration>2000</duration><string>e</string><string>{}</string>{}<process "
      "ref=\"2\"/>"
      "<fixed-decimal>{}</fixed-decimal><core>1</core><boolean>{}</boolean><sentinel/></row>";
  save(node("MetricTable", "a b c d e f g h i j",
            fmt::format(fmt::runtime(row), "Cycles", kThread, "8000.0", 0) +
                fmt::format(fmt::runtime(row), "Useful", kThread, "0.25", 1)));
  EXPECT_THAT(report("events x.xml")["metrics"].numbers("total"), ElementsAre(8000, 500));
}

TEST_F(XmlExports, LaterNodesShareTheSchemaButNotAnotherRunsRows) {
  const std::string rows = two_rows(R"(<backtrace id="9"><frame name="f" addr="0x1001"/></backtrace>)");
  save(node("time-profile", kColumns, rows) + node("", "", rows) + node("", "", rows, 2));
  EXPECT_EQ(stacks(), "f 4000\n");
  EXPECT_THAT(complaint(0), HasSubstr("This is run 1"));
  EXPECT_EQ(stacks("--run 2"), "f 2000\n");
}

TEST_F(XmlExports, TrackDetailsAreHeaps) {
  save(
      R"(<node><row category="Malloc" live="true" size="80" timestamp="01:01.500.000" responsible-caller="0x1"><backtrace>
          <frame name="malloc" addr="0x1001"/><frame name="keep" addr="0x2001"/></backtrace></row>
          <row category="Malloc" live="false" size="20" timestamp="00:01.000.000" responsible-caller="drop"/></node>)");
  EXPECT_THAT(report("heap x.xml")["rows"].texts("name"), ElementsAre("keep", "drop"));
  EXPECT_THAT(report("heap x.xml")["rows"].numbers("leaked_bytes"), ElementsAre(80, 0));
  EXPECT_EQ(stacks("--metric bytes --window-ms 61500..61501"), "keep;malloc 80\n");

  save(
      R"(<node><row leaked-object="NSData" size="96" count="3" responsible-frame="load" responsible-library="App"/></node>)");
  EXPECT_EQ(
      report("heap x.xml")["rows"].dump(),
      R"([{"allocations":3,"bytes":96,"file":"","inlined":false,"leaked_bytes":96,"line":0,"module":"App","name":"load","peak_bytes":0,"short_lived":0,"still_live_bytes":0}])");

  const char* row =
      R"(<row category="{}" persistent-bytes="10" count-persistent="1" transient-bytes="5" count-transient="2"/>)";
  save("<node>" + fmt::format(fmt::runtime(row), "All Heap Allocations") + fmt::format(fmt::runtime(row), "CFString") +
       "</node>");
  EXPECT_EQ(stacks("--metric bytes"), "CFString 15\n");
}

TEST_F(XmlExports, ATableOfContentsIsListedAndPointsToTheSamples) {
  write("x.xml", R"(<trace-toc><run number="1"/><run number="2"><info><target><process name="app" pid="42"/></target>
                    <summary><duration>1.5</duration><template-name>CPU Profiler</template-name></summary></info>
                    <processes><process name="app" pid="42"/></processes>
                    <data><table schema="tick"/><table schema="cpu-profile" target-pid="SINGLE"/></data></run></trace-toc>)");
  const Report contents = report("toc x.xml");
  EXPECT_EQ(contents["duration"].number(), 1'500'000'000);
  EXPECT_THAT(contents["tables"].texts("name"), ElementsAre("tick", "cpu-profile"));
  EXPECT_THAT(succeed("tarry x.xml"), HasSubstr("CPU Profiler"));
  const Finished hotspots = run("tarry hotspots x.xml");
  EXPECT_EQ(hotspots.status, 3);
  EXPECT_THAT(hotspots.errors, HasSubstr(R"(run[@number="2"]/data/table[@schema="cpu-profile"])"));
}

TEST_F(XmlExports, AsPeopleSaveThemGiveTheSameAnswerOrTheCause) {
  save_profile(fmt::format(R"(<backtrace id="9">{}</backtrace>)", kFrames));
  succeed("mv x.xml clean && (printf '\\xEF\\xBB\\xBF'; sed 's/$/\\r/' clean) | gzip > x.xml");
  EXPECT_EQ(stacks(), kFolded);
  const std::string clean = read("clean");
  write("x.xml", clean.substr(0, clean.rfind("<weight ref")));
  EXPECT_EQ(stacks(), "main;main;less<a & b> 1000\n");
  EXPECT_THAT(complaint(0), HasSubstr("cut short"));
  write("x.xml", std::string(clean).replace(clean.rfind("ref=\"9"), 6, "ref=\"77"));
  EXPECT_EQ(stacks(), "main;main;less<a & b> 1000\n");
  EXPECT_THAT(complaint(0), HasSubstr("the 1 row before"));
}

TEST_F(XmlExports, WhatCannotBeReadIsNamed) {
  save("");
  EXPECT_THAT(complaint(3), HasSubstr("matched nothing"));
  save(node("os-log", "time", "<row><event-time>1</event-time></row>"));
  EXPECT_THAT(complaint(3), HasSubstr("os-log table"));
  save_profile(R"(<future-stack id="9">abc</future-stack>)");
  EXPECT_THAT(complaint(1), HasSubstr("layout that tarry does not know"));
  save_profile(R"(<backtrace id="9"><call name="f"/></backtrace>)");
  EXPECT_THAT(complaint(1), HasSubstr("layout that tarry does not know"));
  save_profile(R"(<backtrace ref="77"/>)");
  EXPECT_THAT(complaint(1), HasSubstr("value 77"));
}

TEST_F(XmlExports, EntitiesAreNeverResolved) {
  write("secret", "password");
  write("x.xml", R"(<!DOCTYPE x [<!ENTITY e SYSTEM "secret">]><trace-query-result>)" +
                     node("time-profile", kColumns, two_rows(R"(<backtrace id="9"><frame name="&e;"/></backtrace>)")) +
                     "</trace-query-result>");
  EXPECT_THAT(complaint(1), HasSubstr("entity"));
}

TEST_F(XmlExports, AnAttributeWithAPercentSignHidesNothing) {
  std::string rows;
  for (int row = 0; row < 5000; ++row) rows += fmt::format(R"(<row path="{}" resident-%="50.00"/>)", row);
  save("<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'>" + rows + "</node>");
  const Report found = report("hotspots x.xml", 3);
  EXPECT_THAT(found.codes(), ElementsAre("no-samples"));
  EXPECT_THAT(found.dump(), HasSubstr("which tarry does not read"));
}

}  // namespace
}  // namespace tarry::testing
