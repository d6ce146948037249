# Adds tickprof to a Makefile, such as one from STM32CubeMX. Include it as the last line; the
# variables it reads are in docs/build-integration.md. It needs GNU Make, with a POSIX shell or cmd.exe.

TICKPROF_ELF ?= $(and $(BUILD_DIR),$(TARGET),$(BUILD_DIR)/$(TARGET).elf)
TICKPROF_FIRMWARE_OBJECTS ?= $(OBJECTS) $(OBJS)
TICKPROF_BUILD_DIR ?= $(or $(BUILD_DIR),build)/tickprof

ifeq ($(and $(TICKPROF_ELF),$(strip $(TICKPROF_FIRMWARE_OBJECTS))),)
  $(error tickprof: include tickprof.mk as the last line. Unless the Makefile has BUILD_DIR, \
    TARGET and OBJECTS, set TICKPROF_ELF and TICKPROF_FIRMWARE_OBJECTS before it)
endif

ifneq ($(MAKECMDGOALS),clean)

# ---- Paths. They may hold spaces, so they only ever appear quoted, in shell commands.

_tp_empty :=
_tp_space := $(_tp_empty) $(_tp_empty)
_tp_comma := ,
_tp_yes := ON On on TRUE True true YES Yes yes
_tp_no := 0 OFF Off off NO No no FALSE False false
_tp_is_on = $(filter-out $(_tp_no),$1)
# MAKEFILE_LIST does not mark where a path with spaces begins: take its longest tail that exists.
_tp_tail = $(if $1,$(if $(call _tp_exists,$1),$1,$(call _tp_tail,$(wordlist 2,$(words $1),$1))))
_tp_self = $(call _tp_tail,$(strip $(MAKEFILE_LIST)))
_tp_in_home = $(call _tp_quote,$(_tp_home)/$1)
_tp_in_root = $(call _tp_quote,$(_tp_root)/$1)

# ---- All that depends on the shell. Only cmd.exe echoes quotes.

ifneq ($(shell echo ""),"")
_tp_quote = '$(subst ','\'',$1)'
_tp_exists = $(shell test -f $(call _tp_quote,$1) && echo yes)
_tp_home := $(shell cd "$$(dirname $(call _tp_quote,$(_tp_self)))/.." && pwd)
_tp_root := $(shell cd $(call _tp_quote,$(_tp_home)) && { [ -d runtime ] || cd ..; } && pwd)
_tp_ask = $(shell cd $(call _tp_in_root,) && $1)
_tp_words_in = $(call _tp_ask,cut -d ' ' -f 1 $1)
_tp_sources_in = $(call _tp_ask,echo $1/*.cpp)
_tp_mkdir = mkdir -p $1 &&
_tp_remove = rm -f $1
_tp_write = echo $(call _tp_quote,$1) >$@
_tp_write_script = sed 's/(\.text)/($1)/g' $(call _tp_in_root,runtime/tickprof.ld) >$@
_tp_print_rules = printf '%s\n' $(foreach rule,$(_tp_rules),$(call _tp_quote,$(rule))) \
  $(if $(_tp_exclude_file),; cat $(call _tp_quote,$(_tp_exclude_file)))
_tp_print_runtime = cd $(call _tp_in_root,) && find runtime hal $(call _tp_in_home,shim) -type f -exec cat {} +
_tp_hash = $(firstword $(shell { echo $(call _tp_quote,$1); $(if $2,$(_tp_print_$2);) } | cksum))
_tp_awk_rules = $(shell { $(_tp_print_rules); } | LC_ALL=C awk $1 -)
_tp_demangler = "$$(command -v "$$($(CC) -print-prog-name=ld | sed s/ld$$//)c++filt" || echo c++filt)"
_tp_make_folder = $(shell mkdir -p $1)
else
ifneq ($(filter 3.% 4.0 4.1,$(MAKE_VERSION)),)
  $(error tickprof: this is Make $(MAKE_VERSION). Without a POSIX shell it takes 4.2 or newer)
endif
define _tp_newline


endef
_tp_quote = "$(subst ",\",$1)"
_tp_find = $(wildcard $(subst $(_tp_space),\$(_tp_space),$(subst \,/,$1)))
_tp_exists = $(if $(_tp_find),yes)
# No file's name has a ? in it.
_tp_absolute = $(subst ?,$(_tp_space),$(abspath $(subst $(_tp_space),?,$(subst \,/,$1))))
_tp_home := $(call _tp_absolute,$(_tp_self)/../..)
_tp_root := $(_tp_home)
_tp_awk := $(call _tp_in_home,make/awk.exe)
ifeq ($(call _tp_exists,$(_tp_home)/make/awk.exe),)
  $(error tickprof: without a POSIX shell, include the tickprof.mk of the package for Windows)
endif
_tp_words_in = $(patsubst ?%,%,$(filter ?%,?$(subst $(_tp_newline), ?,$(file <$(_tp_root)/$1))))
_tp_sources_in = $(addprefix $1/,$(filter %.cpp,$(notdir $(call _tp_find,$(_tp_root)/$1/*.cpp))))
_tp_make_folder = $(if $(wildcard $1/.),,$(shell mkdir "$(subst /,\,$1)" 2>NUL))
_tp_mkdir = $(_tp_make_folder)
_tp_remove = if exist "$(subst /,\,$1)" del /q "$(subst /,\,$1)"
_tp_write = echo $1>"$@"
_tp_write_script = $(file >$@,$(subst (.text),($1),$(file <$(_tp_root)/runtime/tickprof.ld)))
_tp_text_of_rules = $(subst $(_tp_space),$(_tp_newline),$(strip $(_tp_rules)))$(_tp_newline)$(if \
  $(_tp_exclude_file),$(file <$(_tp_exclude_file)))
# This has the version, and a package's other files change only with that.
_tp_text_of_runtime = $(file <$(_tp_root)/runtime/include/tickprof/tickprof.h)
_tp_scratch = $(call _tp_make_folder,$(TICKPROF_BUILD_DIR))$(file >$(TICKPROF_BUILD_DIR)/text,$1)"$(TICKPROF_BUILD_DIR)/text"
_tp_hash = $(shell $(_tp_awk) -f $(call _tp_in_home,make/checksum.awk) $(call _tp_scratch,$1$(_tp_text_of_$2)))
_tp_awk_rules = $(shell $(_tp_awk) $1 $(call _tp_scratch,$(_tp_text_of_rules)))
_tp_demangler = $(call _tp_quote,$(subst /,\,$(subst -gcc,-c++filt,$(CC))))
endif

_tp_program := tickprof$(if $(filter Windows_NT,$(OS)),.exe)
_tp_command_in = $(if $(call _tp_exists,$(_tp_root)/$1/$(_tp_program)),$(_tp_root)/$1/$(_tp_program))
TICKPROF_COMMAND ?= $(or $(call _tp_command_in,../../bin),$(call _tp_command_in,build/release/bin))

# ---- The compiler

_tp_cc := $(CC)
_tp_clang := $(findstring clang,$(shell $(CC) --version))
_tp_machine := $(shell $(CC) $(filter --target=%,$(subst -target ,--target=,$(CFLAGS))) -dumpmachine)
_tp_bare_arm := $(and $(filter arm% thumb%,$(_tp_machine)),$(findstring -eabi,$(_tp_machine)))

# ---- The runtime and its settings

_tp_settings := $(filter TICKPROF_%,$(call _tp_words_in,runtime/settings.txt))
TICKPROF_EXECUTE_ONLY ?= $(if $(filter -mpure-code -mexecute-only,$(CFLAGS)),1)
_tp_value = $(if $(filter $(_tp_yes),$1),1,$(if $(call _tp_is_on,$1),$(strip $1),0))
_tp_cppflags := -isystem $(call _tp_in_root,runtime/include) -isystem $(call _tp_in_root,hal/include) \
  $(foreach name,$(_tp_settings),$(if $($(name)),$(call _tp_quote,-D$(name)=$(call _tp_value,$($(name))))))
_tp_sources := $(call _tp_sources_in,runtime/src) $(call _tp_sources_in,hal/src) $(if $(_tp_bare_arm),hal/wrap/unwind.cpp)
_tp_wraps := $(if $(_tp_bare_arm),setjmp longjmp __cxa_begin_catch _Unwind_VRS_Set)
_tp_wraps += $(if $(filter -DTICKPROF_MALLOC -DTICKPROF_MALLOC=1,$(subst ",,$(subst ',,$(CPPFLAGS) $(CFLAGS) $(_tp_cppflags)))),\
  $(call _tp_words_in,hal/wrap/malloc.txt))

# ---- CALL_SITES. What the compiler calls of its own accord goes through a shim, by --wrap.

_tp_helpers := memcpy memmove memset __aeabi_% __float% __fix% \
  $(foreach mode,sf df si di,__%$(mode)2 __%$(mode)3)
_tp_patches := $(call _tp_is_on,$(TICKPROF_AFTER_LINKING))
_tp_sites := $(if $(_tp_patches),,$(TICKPROF_CALL_SITES))
_tp_shims := $(sort $(filter $(_tp_helpers),$(_tp_sites)))
_tp_calls := $(filter-out $(_tp_helpers),$(_tp_sites))
_tp_memory := $(filter mem%,$(_tp_shims)) $(if $(filter memset,$(_tp_shims)),memclr)
_tp_wraps += $(_tp_shims) $(foreach name,$(_tp_memory),$(addprefix __aeabi_$(name),4 8) __aeabi_$(name))
ifneq ($(findstring *,$(_tp_shims)),)
  $(error tickprof: TICKPROF_CALL_SITES takes no globs for the compiler's helpers. Name each one)
endif

# ---- Probes

$(foreach name,$(addprefix TICKPROF_,AFTER_INLINING AFTER_LINKING EVERY_CALL NO_PLUGIN),$(if $(filter-out 1 $(_tp_yes) $(_tp_no),$($(name))),\
  $(error tickprof: $(name) must be 1 or 0, not $($(name)))))
_tp_must_be_late := $(call _tp_is_on,$(TICKPROF_AFTER_INLINING))
_tp_every_call := $(call _tp_is_on,$(TICKPROF_EVERY_CALL))
_tp_has_setting = $(findstring $1,$(CPPFLAGS) $(CFLAGS) $(_tp_cppflags))
ifneq ($(and $(_tp_every_call),$(_tp_must_be_late)$(TICKPROF_MIN_SIZE)),)
  $(error tickprof: TICKPROF_EVERY_CALL probes each function as it is written, so it takes neither \
    TICKPROF_AFTER_INLINING nor TICKPROF_MIN_SIZE)
endif
ifneq ($(and $(_tp_patches),$(_tp_must_be_late)$(_tp_every_call)),)
  $(error tickprof: TICKPROF_AFTER_LINKING takes the place of TICKPROF_AFTER_INLINING and \
    TICKPROF_EVERY_CALL. Set only one)
else ifneq ($(if $(_tp_patches),,$(TICKPROF_ARGUMENTS)$(TICKPROF_PATCH_OPTIONS)),)
  $(error tickprof: TICKPROF_ARGUMENTS and TICKPROF_PATCH_OPTIONS need TICKPROF_AFTER_LINKING = 1)
else ifneq ($(if $(TICKPROF_COMMAND),,$(_tp_patches)),)
  $(error tickprof: TICKPROF_AFTER_LINKING needs the tickprof command. Install it, and set \
    TICKPROF_COMMAND to its path)
endif
_tp_exclude_file := $(subst \$(_tp_space),$(_tp_space),$(subst ",,$(strip $(TICKPROF_EXCLUDE_FILE))))
ifneq ($(if $(_tp_exclude_file),$(if $(call _tp_exists,$(_tp_exclude_file)),,missing)),)
  $(error tickprof: there is no file $(_tp_exclude_file). Correct TICKPROF_EXCLUDE_FILE, or \
    create it: it may be empty)
endif
_tp_rules := $(addprefix file:,$(TICKPROF_EXCLUDE_SOURCES)) $(addprefix +file:,$(TICKPROF_INCLUDE_SOURCES)) \
  $(TICKPROF_EXCLUDE_FUNCTIONS) $(addprefix +,$(TICKPROF_INCLUDE_FUNCTIONS) $(if $(_tp_patches),$(TICKPROF_CALL_SITES)))

_tp_build_plugin := sh $(call _tp_in_home,plugins/build-plugin) $(TICKPROF_BUILD_DIR) $(CC)
_tp_answer := $(if $(_tp_patches)$(call _tp_is_on,$(TICKPROF_NO_PLUGIN)),TICKPROF_NO_PLUGIN is set,$(if \
  $(filter %.exe,$(_tp_program)),tickprof builds none on Windows,$(shell $(_tp_build_plugin) 2>&1)))
_tp_plugin := $(if $(filter 1,$(words $(_tp_answer))),$(filter %/tickprof.so,$(_tp_answer)))

# A pin shows each call of its function, so none may be counted or, unless asked for, inlined.
_tp_pins := $(call _tp_has_setting,TICKPROF_PIN_MAP)
_tp_late := $(if $(_tp_every_call)$(if $(_tp_must_be_late),,$(_tp_pins)),,$(_tp_plugin)$(_tp_clang))
# Clang's probes go in before the link inlines, and so change the code too.
_tp_late_kind := $(if $(and $(_tp_clang),$(filter -flto -flto=%,$(CFLAGS) $(CXXFLAGS))),3,2)
_tp_cppflags += -DTICKPROF_PROBES=$(if $(_tp_patches),4,$(if $(_tp_late),$(_tp_late_kind),1))

ifneq ($(_tp_patches),)
  # -g changes no code. TICKPROF_NO_INSTRUMENT, files and types are found through it.
  _tp_cppflags += -g
  _tp_option = $(foreach each,$2,$(call _tp_quote,--$1=$(each)))
  _tp_patch := patch $(call _tp_quote,--project=$(CURDIR)) $(call _tp_option,min-size,$(TICKPROF_MIN_SIZE)) \
    $(call _tp_option,exclude,$(_tp_rules)) $(call _tp_option,arguments,$(TICKPROF_ARGUMENTS)) \
    $(if $(_tp_exclude_file),$(call _tp_quote,--exclude-file=$(_tp_exclude_file))) $(TICKPROF_PATCH_OPTIONS)
else ifneq ($(_tp_plugin),)
  # GCC cuts a value short that has an = in it.
  _tp_argument = $(if $(_tp_clang),-mllvm )$(call _tp_quote,$(if \
    $(_tp_clang),-tickprof=,-fplugin-arg-tickprof-)$1$(if $2,=$(subst =,%3D,$(subst %,%25,$2))))
  _tp_arguments = $(foreach each,$2,$(call _tp_argument,$1,$(each)))
  _tp_probes := -fplugin=$(_tp_plugin) \
    $(if $(_tp_clang),-fpass-plugin=$(_tp_plugin) -g -finstrument-functions-after-inlining,-finstrument-functions) \
    $(call _tp_argument,runtime,$(_tp_root)) $(if $(_tp_late),$(call _tp_argument,after-inlining,)) \
    $(if $(call _tp_has_setting,TICKPROF_HOOK_SECTION),$(call _tp_argument,hooks-in-ram,)) \
    $(call _tp_arguments,count-by-calls,$(if $(call _tp_has_setting,TICKPROF_BASEPRI),1) $(filter-out 1,$(patsubst \
      -DTICKPROF_CORES=%,%,$(filter -DTICKPROF_CORES=%,$(CPPFLAGS) $(CFLAGS) $(_tp_cppflags))))) \
    $(call _tp_arguments,min-size,$(if $(_tp_pins),0,$(TICKPROF_MIN_SIZE))) $(call _tp_arguments,rule,$(_tp_rules)) \
    $(call _tp_arguments,call-site,$(_tp_calls)) \
    $(if $(_tp_exclude_file),$(call _tp_argument,exclude-file,$(_tp_exclude_file)) \
      $(call _tp_argument,stamp,$(call _tp_hash,,rules)))
else ifneq ($(if $(_tp_clang),,$(_tp_must_be_late))$(_tp_calls),)
  $(error tickprof: TICKPROF_CALL_SITES, and TICKPROF_AFTER_INLINING with GCC, need a compiler plugin, \
    but $(_tp_answer). Without them the build falls back on -finstrument-functions, which always works. \
    On Cortex-M, TICKPROF_AFTER_LINKING = 1 does the job of both with no plugin)
else
  _tp_flag := -finstrument-functions$(if $(_tp_late),-after-inlining)
  # Or Clang moves the last soft-float and division calls of a function past its exit probe.
  _tp_in_order := $(if $(_tp_clang),-mllvm -pre-RA-sched=source -fno-optimize-sibling-calls)
  $(info tickprof: using $(_tp_flag) without the plugin, since $(_tp_answer). On Cortex-M, \
    TICKPROF_AFTER_LINKING = 1 needs none, and leaves the code as it ships.$(if $(TICKPROF_COMMAND),, Run \
    'tickprof stamp' on the firmware before flashing it.))
  _tp_follow_rules = $(call _tp_awk_rules,-v compiler=$(if $(_tp_clang),clang,gcc) -f $(call \
    _tp_in_home,make/without-plugin.awk) $(call _tp_quote,$(CURDIR)) $1 $(call _tp_in_home,rules/defaults.inc))
  _tp_probes := $(subst ',$(firstword $(call _tp_quote, )),$(call _tp_follow_rules,lists $(_tp_demangler)))
  # Asked in each recipe that compiles.
  _tp_flag_for_source = $(if $(filter $(_tp_folder)/%,$@)$(if $<,$(call \
    _tp_follow_rules,source $(call _tp_quote,$<))),,$(_tp_flag) $(_tp_in_order))
endif

# -fno-tree-ter: or the last soft-float calls of a function move past its exit probe.
# -fno-builtin: or a call of a function such as sinf is an operation before the plugin looks.
# -fno-optimize-sibling-calls: after a jump, a shim would name the line that called the caller.
_tp_probes := $(strip $(_tp_probes) $(if $(_tp_clang)$(_tp_late)$(_tp_patches),,-fno-tree-ter) \
  $(if $(_tp_clang),$(foreach name,$(_tp_calls),$(call _tp_quote,-fno-builtin-$(name)))) \
  $(if $(_tp_shims),-fno-optimize-sibling-calls))

# ---- Rules. Names carry a checksum of all that went into them, so any change causes a rebuild.

_tp_folder := $(TICKPROF_BUILD_DIR)/runtime-$(call _tp_hash,$(CC) $(CPPFLAGS) $(CFLAGS) $(_tp_cppflags) $(TICKPROF_CODE_SECTION),runtime)
_tp_runtime_objects := $(_tp_sources:%.cpp=$(_tp_folder)/%.o)
_tp_shim_objects := $(_tp_shims:%=$(_tp_folder)/shim/%.o)
_tp_stamp := $(TICKPROF_BUILD_DIR)/stamp-$(call _tp_hash,$(_tp_folder) $(_tp_probes) $(_tp_flag) $(_tp_shims),$(if \
  $(_tp_patches),,rules))
_tp_compile = $(call _tp_mkdir,$(@D)) $(CC) $(CPPFLAGS) $(subst $(_tp_probes),,$(CFLAGS)) -w -fno-lto \
  -ffunction-sections -fdata-sections $(if $(_tp_clang),,-Wp$(_tp_comma)-w -Wno-error) -o $@ -c

# CubeMX's rule for BUILD_DIR fails if another job makes the folder first.
$(call _tp_make_folder,$(TICKPROF_BUILD_DIR))

$(_tp_runtime_objects): $(_tp_folder)/%.o:
	$(_tp_compile) -x c++ -std=gnu++17 -Os -fno-exceptions -fno-rtti -fno-unwind-tables \
	  -fno-asynchronous-unwind-tables $(if $(_tp_clang),-mno-implicit-float) $(call _tp_in_root,$*.cpp)

$(_tp_shim_objects): $(_tp_folder)/shim/%.o:
	$(_tp_compile) -O2 -DTICKPROF_SHIM=$* $(call _tp_in_home,shim/call_site_shim.c)

$(_tp_folder)/tickprof.ld:
	$(call _tp_mkdir,$(@D)) $(call _tp_write_script,$(or $(TICKPROF_CODE_SECTION),.text))

# A new name causes a rebuild whatever the files' times, which on Windows are in whole seconds.
_tp_if_new = $(if $(realpath $1),,$1)
.PHONY: $(call _tp_if_new,$(_tp_stamp))

# The plugin is fetched again for `make clean all`.
$(_tp_stamp):
	@$(call _tp_mkdir,$(@D)) $(call _tp_remove,$(@D)/stamp-*) $(if $(_tp_plugin),&& $(_tp_build_plugin) >/dev/null)
	@$(call _tp_write,Only the name counts.)

$(TICKPROF_FIRMWARE_OBJECTS): $(_tp_stamp)
_tp_inputs := $(_tp_folder)/tickprof.ld $(_tp_runtime_objects) $(_tp_shim_objects)
$(TICKPROF_ELF): | $(_tp_inputs)

# Another choice of probes only links again. A recipe may link all its prerequisites, so this one is
# a linker script.
ifneq ($(_tp_patches),)
_tp_choice := $(TICKPROF_BUILD_DIR)/choice-$(call _tp_hash,$(_tp_patch),rules).ld
.PHONY: $(call _tp_if_new,$(_tp_choice))
$(TICKPROF_ELF): $(_tp_choice)
$(_tp_choice):
	@$(call _tp_mkdir,$(@D)) $(call _tp_remove,$(@D)/choice-*)
	@$(call _tp_write,/* Empty. */)
endif

# ---- Additions to the Makefile's own variables

# A variable that was set with := would not see the recipe's source file.
_tp_override = $(if $(filter command override,$(origin $1)),override)
_tp_defer = $(if $(filter simple,$(flavor $1)),$(eval _tp_$1 := $$($1))$(eval $(_tp_override) $1 = $$(_tp_$1)))
_tp_append = $(_tp_defer)$(eval $(_tp_override) $1 += $$($2))
_tp_cflags = $(_tp_cppflags) $(_tp_probes) $(_tp_flag_for_source)
$(foreach name,CFLAGS CXXFLAGS,$(call _tp_append,$(name),_tp_cflags))

# tickprof.ld has to come before the objects, and Makefiles put LDFLAGS anywhere. So what the link
# needs is added to the compiler's name, in that one recipe. With LTO, GCC probes during the link.
# Flags cannot spare naked functions or those in RAM, so a symbol tells `tickprof stamp` to.
_tp_link := $(_tp_inputs) $(if $(_tp_flag),-Wl$(_tp_comma)--defsym=tickprof_without_plugin=1) \
  $(addprefix -Wl$(_tp_comma),--gc-sections $(addprefix --wrap=,$(_tp_wraps)) \
    $(addprefix --undefined=tickprof_around_,$(_tp_shims))) \
  $(if $(_tp_clang),,$(addprefix -fplugin=,$(_tp_plugin)))
_tp_cxx := $(CXX)
_tp_ld := $(LD)
_tp_launcher := $(if $(TICKPROF_COMMAND),$(call _tp_quote,$(TICKPROF_COMMAND)) $(or $(_tp_patch),stamp) -- )
_tp_if_linking = $(if $(filter $(TICKPROF_ELF:./%=%),$@),$(_tp_launcher)$1 $(_tp_link),$1)
override CC = $(call _tp_if_linking,$(_tp_cc))
override CXX = $(call _tp_if_linking,$(_tp_cxx))
override LD = $(call _tp_if_linking,$(_tp_ld))

endif
