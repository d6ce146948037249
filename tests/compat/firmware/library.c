// What whole_api.c needs of a C library, so that a stored ELF file holds only this project's code.
#include <tickprof/semihosting.h>

__attribute__((naked)) int setjmp(__attribute__((unused)) void* buffer) {
  __asm__("mov ip, sp\n stmia r0, {r4-r12, lr}\n movs r0, #0\n bx lr");
}

__attribute__((naked)) void longjmp(__attribute__((unused)) void* buffer,
                                    __attribute__((unused)) int value) {
  __asm__("ldmia r0, {r4-r12, lr}\n mov sp, ip\n mov r0, r1\n bx lr");
}

// The volatile accesses keep these loops from becoming calls of themselves.
void* memset(void* to, int value, size_t size) {
  for (size_t i = 0; i < size; ++i) ((volatile char*)to)[i] = (char)value;
  return to;
}

size_t strlen(const char* text) {
  size_t size = 0;
  while (((const volatile char*)text)[size] != '\0') ++size;
  return size;
}

/// Compilers turn the printf() of a whole line into this.
int puts(const char* line) {
  for (; *line != '\0'; ++line) tickprof_semihosting_write(NULL, line, 1);
  return (int)tickprof_semihosting_write(NULL, "\n", 1);
}
