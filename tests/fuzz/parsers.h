/// The parsers that give no events. Each asserts what must hold for any input.
#pragma once

#include <string_view>

namespace tickprof::fuzz {

void format_message(std::string_view format);
void read_exclusions(std::string_view text);
/// The input is the code of a firmware.
void patch_code(std::string_view code);
/// The input is all that a GDB server sends.
void talk_to_gdb_server(std::string_view replies);
/// As a file of limits, and as a stored report.
void read_ci_file(std::string_view text);
/// As each thing of a build that the command reads: a map file, a source, the table of `patch`, a
/// symbol's name and an instruction's text.
void read_build_file(std::string_view text);
void filter_renode_platform(std::string_view text);

}  // namespace tickprof::fuzz
