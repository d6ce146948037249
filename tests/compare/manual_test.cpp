// The help, the man page, completion and colour.

#include <algorithm>

#include <gtest/gtest.h>

#include "support/command.h"

namespace tickprof::test {
namespace {

/// The indented lines below a heading of the help.
Strings section(const std::string& help, const std::string& heading) {
  const Strings lines = split(help);
  const auto start = std::find(lines.begin(), lines.end(), heading);
  return start == lines.end() ? Strings{} : Strings(start + 1, std::find(start, lines.end(), ""));
}

Strings commands() {
  Strings names;
  for (const std::string& line : section(run_tickprof_ok({"--help"}).out, "Subcommands:")) {
    if (const std::string name = split(line.substr(2), ' ').at(0); !name.empty()) {
      names.push_back(name);
    }
  }
  EXPECT_GE(names.size(), 10);
  return names;
}

Path script_for(const std::string& shell) {
  return scratch_file("completion", run_tickprof_ok({"completion", shell}).out);
}

/// What bash offers for the last of `words`.
Strings offers(const Strings& words) {
  Strings command{"bash", "-c",
                  R"(source "$0"; COMP_WORDS=(tickprof "$@"); COMP_CWORD=$#; _tickprof
         for word in "${COMPREPLY[@]}"; do echo "$word"; done)",
                  script_for("bash")};
  append(command, words);
  return split(run_ok(command).out);
}

TEST(Help, EachCommandHasAnExampleWithRealOptions) {
  for (const std::string& command : commands()) {
    const std::string help = run_tickprof_ok({command, "--help"}).out;
    const Strings known = offers({command, "-"});
    const Strings examples = section(help, "Example:");
    EXPECT_FALSE(examples.empty()) << command;
    for (const std::string& example : examples) {
      const std::size_t start = example.find("tickprof " + command);
      ASSERT_NE(start, std::string::npos) << example;
      const std::string own = example.substr(start, example.find(" | ", start) - start);
      for (const std::string& word : split(own, ' ')) {
        if (word.size() > 1 && word[0] == '-') {
          EXPECT_EQ(std::count(known.begin(), known.end(), split(word, '=')[0]), 1) << example;
        }
      }
    }
  }
}

TEST(Help, TheManPageIsCleanAndNamesEachCommand) {
  const std::string page = run_tickprof_ok({"man"}).out;
  const ProcessResult shown =
      run_ok({"groff", "-man", "-ww", "-Tascii", "-P-cbu"}, {.input = page});
  EXPECT_EQ(shown.err, "");
  for (const std::string& command : commands()) {
    EXPECT_TRUE(contains(shown.out, "\n   " + command + "\n")) << command;
  }
  EXPECT_TRUE(contains(shown.out, "--fail-above PERCENT"));
}

TEST(Completion, BashOffersCommandsOptionsAndChoices) {
  EXPECT_EQ(offers({"di"}), Strings{"diff"});
  EXPECT_EQ(offers({"diff", "old.json", "--fai"}), Strings{"--fail-above"});
  EXPECT_EQ(offers({"diff", "--he"}), Strings{"--help"});
  EXPECT_EQ(offers({"diff", "--format", ""}), (Strings{"text", "markdown", "json", "svg"}));
  EXPECT_EQ(offers({"completion", "z"}), Strings{"zsh"});
  EXPECT_EQ(offers({"diff", "old"}), Strings{}) << "so that the shell offers files";
}

TEST(Completion, FishAndZshLoadTheirScripts) {
  const ProcessOptions home{.environment = {"HOME=" + scratch_dir().string()}};
  const ProcessResult fish = run_ok(
      {"fish", "--no-config", "-c",
       "source $argv; complete -C 'tickprof diff --format m'; complete -C 'tickprof completion z'",
       script_for("fish")},
      home);
  EXPECT_TRUE(fish.out.starts_with("markdown") && contains(fish.out, "\nzsh")) << fish.out;
  const ProcessResult zsh =
      run_ok({"zsh", "-fc", "source $0; print -r $_comps[tickprof]", script_for("zsh")}, home);
  EXPECT_TRUE(contains(zsh.out, "-F _tickprof")) << zsh.out;
  EXPECT_EQ(fish.err + zsh.err, "");
}

TEST(Colour, IsOnlyOnATerminalAndNotWithNoColor) {
  const auto on_terminal = [](const std::string& setting) {
    return run({"script", "-qc", "\"$TOOL\" diff absent.json absent.json", "/dev/null"},
               {.environment = {"TOOL=" + tickprof_path().string(), "TERM=xterm", "SHELL=/bin/sh",
                                setting}})
        .out;
  };
  EXPECT_TRUE(on_terminal("NO_COLOR").starts_with("\x1b[1;31merror:"));
  const std::string plain = on_terminal("NO_COLOR=1");
  EXPECT_TRUE(plain.starts_with("error:") && !contains(plain, "\x1b")) << plain;
  EXPECT_TRUE(run_tickprof({"diff", "absent.json"}).err.starts_with("error:"));
}

TEST(Progress, IsABarOnATerminalOnly) {
  const std::string capture =
      "$timescale 1 us $end $var wire 1 a A $end $enddefinitions $end\n#0 0a\n#1 1a\n#2 0a\n#3\n";
  const Path folder = scratch_dir();
  write_file(folder / "half.vcd", capture);
  write_file(folder / "whole.vcd", capture + std::string(capture.size(), '\n'));
  // The pipe opens once reading has begun, and then brings half as much as the file holds.
  const std::string command = "(sleep 0.5; cat half.vcd) > pipe & \"$TOOL\" info pipe whole.vcd";
  run_ok({"mkfifo", folder / "pipe"});
  const ProcessOptions options{
      .directory = folder, .environment = {"TOOL=" + tickprof_path().string(), "SHELL=/bin/sh"}};

  const std::string shown = run_ok({"script", "-qec", command, "/dev/null"}, options).out;
  EXPECT_PRED2(contains, shown,
               "\rreading [" + std::string(15, '#') + std::string(15, ' ') + "]  50%");
  EXPECT_PRED2(contains, shown, "%\r\x1b[Kinput:");
  EXPECT_EQ(run_ok({"sh", "-c", command}, options).err, "");
}

}  // namespace
}  // namespace tickprof::test
