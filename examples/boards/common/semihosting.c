// The host's console and files, by Arm's semihosting protocol, which RISC-V shares.
#include "common/internal.h"

enum { kOpen = 0x01, kClose = 0x02, kWrite = 0x05, kExitExtended = 0x20 };
enum { kModeWrite = 5 };
enum { kApplicationExit = 0x20026 };

static size_t length_of(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

static uintptr_t open_file(const char* name, uintptr_t mode) {
  const uintptr_t arguments[] = {(uintptr_t)name, mode, length_of(name)};
  return core_semihost(kOpen, arguments);
}

static size_t write_to(uintptr_t file, const void* data, size_t size) {
  const uintptr_t arguments[] = {file, (uintptr_t)data, size};
  return size - core_semihost(kWrite, arguments);
}

void board_write_console(const void* data, size_t size) {
  static uintptr_t console;  // Handles are never 0.
  if (console == 0) console = open_file(":tt", kModeWrite);
  write_to(console, data, size);
}

void board_print(const char* text) { board_write_console(text, length_of(text)); }

void board_print_value(const char* name, uint64_t value) {
  char text[22];
  char* first = text + sizeof text;
  *--first = '\n';
  do {
    *--first = (char)('0' + value % 10);
    value /= 10;
  } while (value != 0);
  *--first = '=';
  board_print(name);
  board_write_console(first, (size_t)(text + sizeof text - first));
}

void board_exit(int status) {
  const uintptr_t arguments[] = {kApplicationExit, (uintptr_t)status};
  for (;;) core_semihost(kExitExtended, arguments);
}

size_t board_write_log(void* context, const void* data, size_t size) {
  enum { kCreated = 0x6c6f6721 };
  static uint32_t state BOARD_NOINIT;  // Tells a reset from power-on.
  static uintptr_t file BOARD_NOINIT;  // The host keeps it open, and has only so many.
  (void)context;
  if (state != kCreated) {
    file = open_file("profile.tplog", kModeWrite);
    state = kCreated;
  }
  return write_to(file, data, size);
}

void board_write_file(const char* name, const void* data, size_t size) {
  const uintptr_t file = open_file(name, kModeWrite);
  write_to(file, data, size);
  core_semihost(kClose, &file);
}
