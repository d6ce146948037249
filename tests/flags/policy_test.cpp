#include "rules/policy.h"

#include <fnmatch.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "support/files.h"

namespace tickprof::rules {
namespace {

using testing::HasSubstr;

Verdict judge(const std::string& rules, const std::string& symbol,
              const std::string& file = "/home/me/app/src/main.c") {
  Policy policy;
  EXPECT_EQ(policy.set("project", "/home/me/app"), "");
  EXPECT_EQ(policy.add_rules(rules), "");
  return policy.judge({symbol, file});
}

bool excludes(const std::string& rules, const std::string& symbol) {
  return judge(rules, symbol) == Verdict::kExcluded;
}

bool excludes_file(const std::string& rules, const std::string& file) {
  return judge(rules, "f", file) == Verdict::kExcluded;
}

TEST(Policy, ExcludesExactlyTheNamesGiven) {
  std::mt19937 random(1);
  const auto name = [&] {
    std::string text(1 + random() % 4, 'a');
    for (char& c : text) c = std::string_view("abA_")[random() % 4];
    return text;
  };
  for (int round = 0; round < 50; ++round) {
    const std::set<std::string> names = {name(), name(), name(), name(), name()};
    std::string rules;
    for (const std::string& each : names) rules += each + "\n";
    for (int trial = 0; trial < 20; ++trial) {
      const std::string symbol = name();
      EXPECT_EQ(excludes(rules, symbol), names.contains(symbol)) << symbol << " by " << rules;
    }
  }
}

TEST(Globs, MeanWhatTheCLibrarysDo) {
  std::mt19937 random(1);
  const auto text_of = [&](const test::Strings& parts) {
    std::string text;
    for (auto count = 1 + random() % 5; count != 0; --count) text += parts[random() % parts.size()];
    return text;
  };
  int fits = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string glob =
        text_of({"a", "c", "/", "*", "*", "?", "[a-c]", "[!a]", "[^b-]", "[]a]", "\\*", "]"});
    const std::string text = text_of({"a", "b", "c", "/", "*", "]", "-"});
    const bool expected = fnmatch(glob.c_str(), text.c_str(), 0) == 0;
    fits += expected ? 1 : 0;
    ASSERT_EQ(glob_matches(glob, text), expected) << glob << " on " << text;
  }
  EXPECT_GT(fits, 500);
  EXPECT_TRUE(glob_matches("a[b", "a[b"));
}

TEST(Policy, TakesEachSpellingOfACxxFunction) {
  const std::string symbol = "_ZN3dsp3FirIfE3runEPc";
  for (const char* rule : {"_ZN3dsp3FirIfE3runEPc", "_ZN3dsp3FirIfE3runEPc.isra.0", "_ZN3dsp*",
                           "dsp::Fir<float>::run(char*)", "dsp::Fir<float>::run", "dsp::Fir::run",
                           "dsp::*", "*::run"}) {
    EXPECT_TRUE(excludes(rule, symbol)) << rule;
  }
  for (const char* rule : {"run", "Fir::run", "dsp::Fir<int>::run", "dsp::Fir<float>::run(int)",
                           "_ZN3dsp3FirIfE3runEi", "*char*"}) {
    EXPECT_FALSE(excludes(rule, symbol)) << rule;
  }
}

TEST(Policy, KnowsTheOddCornersOfCxxNames) {
  EXPECT_TRUE(excludes("_ZN1AC1Ev", "_ZN1AC2Ev"));
  EXPECT_TRUE(excludes("twice", "_Z5twiceIjET_S0_"));
  EXPECT_TRUE(excludes("unsigned int twice<unsigned int>(unsigned int)", "_Z5twiceIjET_S0_"));
  EXPECT_TRUE(excludes("helper", "_ZN12_GLOBAL__N_16helperEv"));
  EXPECT_TRUE(excludes("label", "_Z5labelB5cxx11v"));
  EXPECT_TRUE(excludes("A::operator()", "_ZNK1AclEi"));
  EXPECT_TRUE(excludes("A::operator<", "_ZNK1AltERKS_"));
  EXPECT_TRUE(excludes("A::operator bool", "_ZNK1AcvbEv"));
  EXPECT_TRUE(excludes("A::operator*", "_ZN1AdeEv"));
  EXPECT_FALSE(excludes("A::operator*", "_ZN1AppEv"));
  EXPECT_FALSE(excludes("f(char*)", "_Z1fPPc"));
  EXPECT_TRUE(excludes("File::open", "_ZN4File4openEv"));
  EXPECT_TRUE(excludes("f()::{lambda()#1}::operator()() const # hot", "_ZZ1fvENKUlvE_clEv"));
  EXPECT_TRUE(excludes("f()::'lambda'()::operator()() const", "_ZZ1fvENKUlvE_clEv"));
  EXPECT_TRUE(excludes("f()::'lambda0'(int)::operator()", "_ZZ1fvENKUliE0_clEi"));
  EXPECT_FALSE(excludes("f()::'lambda'(int)::operator()", "_ZZ1fvENKUliE0_clEi"));
  EXPECT_TRUE(excludes("A::f() const::'lambda'()::operator()", "_ZZNK1A1fEvENKUlvE_clEv"));
  EXPECT_TRUE(excludes("f::*", "_ZZ1fvENKUlvE_clEv"));
  EXPECT_TRUE(excludes("blink", "_Z5blinkPZ5blinkvE15_Z5blinkv.Frame.actor"));
  EXPECT_TRUE(excludes("parse.constprop.0", "parse"));
}

TEST(Policy, MatchesWholeFileAndFolderNames) {
  const std::string file = "/home/me/app/drivers/hal/uart.c";
  for (const char* glob :
       {"uart.c", "hal/uart.c", "drivers", "drivers/", "drivers/*", "*/hal/*", "./drivers/hal/*.c",
        "drivers/**.c", "hal/**/*.c", "**/drivers/**", "drivers\\hal", "/home/me/app"}) {
    EXPECT_TRUE(excludes_file(std::string("file:") + glob, file)) << glob;
  }
  for (const char* glob :
       {"art.c", "uart", "driver", "drivers/*.c", "me", "me/**", "**/me/**", "/drivers"}) {
    EXPECT_FALSE(excludes_file(std::string("file:") + glob, file)) << glob;
  }
  EXPECT_FALSE(excludes_file("file:me", "/home/me/common/crc.c"));
  EXPECT_TRUE(excludes_file("file:../common", "/home/me/common/crc.c"));
  EXPECT_TRUE(excludes("f file:main.c", "f"));
  EXPECT_FALSE(excludes("f file:other.c", "f"));
  EXPECT_FALSE(excludes("f file:main.c", "g"));
}

TEST(Policy, LeavesOutLibrariesCmsisAndStartUpByDefault) {
  for (const char* file : {"/opt/arm/bin/../arm-none-eabi/include/c++/13.2.1/bits/stl_algo.h",
                           "/usr/include/newlib/stdio.h", "/home/me/app/Drivers/CMSIS/Include/a.h",
                           "/sdk/core_cm4.h", "/sdk/core_cm0plus.h", "/sdk/core_cmFunc.h",
                           "/sdk/core_ca.h", "/sdk/cmsis_gcc.h", "/home/me/app/startup.c"}) {
    EXPECT_TRUE(excludes_file("", file)) << file;
  }
  EXPECT_FALSE(excludes_file("", "/usr/include/stb/stb_image.h"));
  for (const std::string name : {"core_control.h", "core_cmd.h", "core_can.h", "core_crc.h"}) {
    EXPECT_FALSE(excludes_file("", "/home/me/app/" + name)) << name;
  }
  EXPECT_TRUE(excludes_file("", test::scratch_file("system_f4.c", "void SystemInit(void) {}")));
  EXPECT_FALSE(excludes_file("", test::scratch_file("system_monitor.c", "void f(void) {}")));
  EXPECT_FALSE(excludes_file("+file:CMSIS/DSP", "/home/me/app/CMSIS/DSP/fir.c"));
  EXPECT_FALSE(excludes_file("+file:c++", "/usr/include/newlib/c++/12.2.1/vector"));
}

TEST(Policy, LetsTheLastRuleDecideExceptForTheCounter) {
  EXPECT_EQ(judge("uart_*\n+uart_send", "uart_send"), Verdict::kWhole);
  EXPECT_EQ(judge("+uart_send\nuart_*", "uart_send"), Verdict::kExcluded);
  EXPECT_EQ(judge("*\n+file:src", "uart_send"), Verdict::kProbed);
  EXPECT_EQ(judge("+*", "QueryAndResetPerformanceCounter"), Verdict::kUntouchable);
}

TEST(Policy, CountsOrTimesOnRequestAndTimesHandlers) {
  EXPECT_EQ(judge("~crc file:main.c", "crc"), Verdict::kCounted);
  EXPECT_EQ(judge("~A::~A", "_ZN1AD2Ev"), Verdict::kCounted);
  EXPECT_EQ(judge("+crc*", "crc"), Verdict::kTimed);
  EXPECT_EQ(judge("", "USART1_IRQHandler"), Verdict::kTimed);
  EXPECT_EQ(judge("file:src", "USART1_IRQHandler"), Verdict::kExcluded);
}

TEST(Policy, KnowsTheSectionsOfCodeInRam) {
  for (const char* name : {".ramfunc", ".ramfunc.$RAM2", ".RamFunc", ".time_critical.erase",
                           ".data", ".itcm_text", ".ITCM", ".iram1.4", ".code_ram", "RAMCODE"}) {
    EXPECT_TRUE(is_ram_section(name)) << name;
  }
  for (const char* name : {"", ".text", ".text.ramp_up", ".program", ".params", ".after_vectors"}) {
    EXPECT_FALSE(is_ram_section(name)) << name;
  }
}

TEST(Policy, ReadsFilesAsEditorsSaveThem) {
  for (const char* text : {"\357\273\277f\r\ng\r\n", "g\rf\r", "g\rf\rh\n",
                           "# title\n\n \tf\t# why\n", "FILE: main.c"}) {
    EXPECT_TRUE(excludes(text, "f")) << text;
  }
}

TEST(Policy, NamesWhatIsWrong) {
  Policy policy;
  EXPECT_THAT(policy.add_rules("a\nuart.c"), HasSubstr("2: 'uart.c' is no function name"));
  EXPECT_THAT(policy.add_rules("a, b"), HasSubstr("one name a line"));
  EXPECT_THAT(policy.add_rules("f(int,"), HasSubstr("lacks a parenthesis"));
  EXPECT_THAT(policy.add_rules("file:"), HasSubstr("needs a path"));
  EXPECT_THAT(policy.add_rules("+"), HasSubstr("needs a function"));
  EXPECT_THAT(policy.add_rules(std::string("\xFF\xFEg\0", 4)), HasSubstr("UTF-16"));
  EXPECT_THAT(policy.set("min-size", "-1"), HasSubstr("whole number"));
  EXPECT_THAT(policy.set("exclude-file", test::scratch_dir()), HasSubstr("cannot read"));
  EXPECT_THAT(policy.set("minsize", "1"), HasSubstr("unknown"));
}

}  // namespace
}  // namespace tickprof::rules
