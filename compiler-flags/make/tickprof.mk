# Adds tickprof to a Makefile, such as one from STM32CubeMX. Include it as the last line; the
# variables it reads are in docs/build-integration.md. It needs GNU Make and a POSIX shell.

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
_tp_quote = '$(subst ','\'',$1)'
_tp_yes := ON On on TRUE True true YES Yes yes
_tp_no := 0 OFF Off off NO No no FALSE False false
_tp_is_on = $(filter-out $(_tp_no),$1)
_tp_exists = $(wildcard $(subst $(_tp_space),\$(_tp_space),$1))
# MAKEFILE_LIST does not mark where a path with spaces begins: take its longest tail that exists.
_tp_tail = $(if $1,$(if $(call _tp_exists,$1),$1,$(call _tp_tail,$(wordlist 2,$(words $1),$1))))
_tp_home := $(shell cd "$$(dirname $(call _tp_quote,$(call _tp_tail,$(strip $(MAKEFILE_LIST)))))/.." && pwd)
_tp_root := $(shell cd $(call _tp_quote,$(_tp_home)) && { [ -d runtime ] || cd ..; } && pwd)
_tp_in_home = $(call _tp_quote,$(_tp_home)/$1)
_tp_in_root = $(call _tp_quote,$(_tp_root)/$1)
_tp_ask = $(shell cd $(call _tp_in_root,) && $1)
_tp_hash = $(firstword $(shell { echo $(call _tp_quote,$1); $2; } | cksum))

# ---- The compiler

_tp_cc := $(CC)
_tp_clang := $(findstring clang,$(shell $(CC) --version))
_tp_machine := $(shell $(CC) $(filter --target=%,$(subst -target ,--target=,$(CFLAGS))) -dumpmachine)
_tp_bare_arm := $(and $(filter arm% thumb%,$(_tp_machine)),$(findstring -eabi,$(_tp_machine)))

# ---- The runtime and its settings

_tp_settings := $(sort $(call _tp_ask,grep -rh '/// Setting: ' runtime/include hal/include \
  | sed 's/.*Setting: \(TICKPROF_[A-Z0-9_]*\).*/\1/'))
_tp_value = $(if $(filter $(_tp_yes),$1),1,$(if $(call _tp_is_on,$1),$(strip $1),0))
_tp_cppflags := -isystem $(call _tp_in_root,runtime/include) -isystem $(call _tp_in_root,hal/include) \
  $(foreach name,$(filter TICKPROF_%,$(_tp_settings)),$(if $($(name)),$(call _tp_quote,-D$(name)=$(call _tp_value,$($(name))))))
_tp_sources := $(call _tp_ask,echo runtime/src/*.cpp hal/src/*.cpp $(if $(_tp_bare_arm),hal/wrap/unwind.cpp))
_tp_wraps := $(if $(_tp_bare_arm),setjmp longjmp __cxa_begin_catch)

# ---- CALL_SITES. What the compiler calls of its own accord goes through a shim, by --wrap.

_tp_helpers := memcpy memmove memset __aeabi_% __float% __fix% \
  $(foreach mode,sf df si di,__%$(mode)2 __%$(mode)3)
_tp_shims := $(sort $(filter $(_tp_helpers),$(TICKPROF_CALL_SITES)))
_tp_calls := $(filter-out $(_tp_helpers),$(TICKPROF_CALL_SITES))
_tp_memory := $(filter mem%,$(_tp_shims)) $(if $(filter memset,$(_tp_shims)),memclr)
_tp_wraps += $(_tp_shims) $(foreach name,$(_tp_memory),$(addprefix __aeabi_$(name),4 8) __aeabi_$(name))
ifneq ($(findstring *,$(_tp_shims)),)
  $(error tickprof: TICKPROF_CALL_SITES takes no globs for the compiler's helpers. Name each one)
endif

# ---- Probes

$(foreach name,TICKPROF_AFTER_INLINING TICKPROF_NO_PLUGIN,$(if $(filter-out 1 $(_tp_yes) $(_tp_no),$($(name))),\
  $(error tickprof: $(name) must be 1 or 0, not $($(name)))))
_tp_late := $(call _tp_is_on,$(TICKPROF_AFTER_INLINING))
ifneq ($(if $(_tp_late),,$(TICKPROF_MIN_SIZE)),)
  $(error tickprof: TICKPROF_MIN_SIZE needs TICKPROF_AFTER_INLINING=1)
endif
_tp_exclude_file := $(subst \$(_tp_space),$(_tp_space),$(subst ",,$(strip $(TICKPROF_EXCLUDE_FILE))))
ifneq ($(if $(_tp_exclude_file),$(if $(call _tp_exists,$(_tp_exclude_file)),,missing)),)
  $(error tickprof: there is no file $(_tp_exclude_file). Correct TICKPROF_EXCLUDE_FILE, or \
    create it: it may be empty)
endif
_tp_rules := $(addprefix file:,$(TICKPROF_EXCLUDE_SOURCES)) $(addprefix +file:,$(TICKPROF_INCLUDE_SOURCES)) \
  $(TICKPROF_EXCLUDE_FUNCTIONS) $(addprefix +,$(TICKPROF_INCLUDE_FUNCTIONS))
_tp_print_rules := printf '%s\n' $(foreach rule,$(_tp_rules),$(call _tp_quote,$(rule))) \
  $(if $(_tp_exclude_file),; cat $(call _tp_quote,$(_tp_exclude_file)))

_tp_build_plugin := sh $(call _tp_in_home,plugins/build-plugin) $(TICKPROF_BUILD_DIR) $(CC)
_tp_answer := $(if $(call _tp_is_on,$(TICKPROF_NO_PLUGIN)),TICKPROF_NO_PLUGIN is set,$(shell \
  $(_tp_build_plugin) 2>&1))
_tp_plugin := $(if $(filter 1,$(words $(_tp_answer))),$(filter %/tickprof.so,$(_tp_answer)))

ifneq ($(_tp_plugin),)
  _tp_argument = $(if $(_tp_clang),-mllvm )$(call _tp_quote,$(if \
    $(_tp_clang),-tickprof=,-fplugin-arg-tickprof-)$1)
  _tp_probes := -fplugin=$(_tp_plugin) \
    $(if $(_tp_clang),-fpass-plugin=$(_tp_plugin) -g -finstrument-functions-after-inlining,-finstrument-functions) \
    $(call _tp_argument,runtime=$(_tp_root)) \
    $(foreach each,$(if $(_tp_late),after-inlining) $(addprefix min-size=,$(TICKPROF_MIN_SIZE)) \
      $(addprefix rule=,$(_tp_rules)) $(addprefix call-site=,$(_tp_calls)),$(call _tp_argument,$(each))) \
    $(if $(_tp_exclude_file),$(call _tp_argument,exclude-file=$(_tp_exclude_file)) \
      $(call _tp_argument,stamp=$(call _tp_hash,,$(_tp_print_rules))))
else ifneq ($(_tp_late)$(_tp_calls),)
  $(error tickprof: TICKPROF_AFTER_INLINING and TICKPROF_CALL_SITES need a compiler plugin, but \
    $(_tp_answer). Without them the plain flag -finstrument-functions is used, which always works)
else
  $(info tickprof: using the plain flag without the plugin, since $(_tp_answer). Run 'tickprof check' \
    on the firmware before flashing it.)
  _tp_probes := -finstrument-functions $(shell { $(_tp_print_rules); } \
    | sh $(call _tp_in_home,make/exclude-lists) $(if $(_tp_clang),clang,gcc) \
      "$$($(CC) -print-prog-name=ld)" $(C_SOURCES))
endif

# -fno-tree-ter: or the last soft-float calls of a function move past its exit probe.
# -fno-builtin: or a call of a function such as sinf is an operation before the plugin looks.
# -fno-optimize-sibling-calls: after a jump, a shim would name the line that called the caller.
_tp_probes := $(strip $(_tp_probes) $(if $(_tp_clang)$(_tp_late),,-fno-tree-ter) \
  $(if $(_tp_clang),$(foreach name,$(_tp_calls),$(call _tp_quote,-fno-builtin-$(name)))) \
  $(if $(_tp_shims),-fno-optimize-sibling-calls))

# ---- Rules. Names carry a checksum of all that went into them, so any change causes a rebuild.

_tp_folder := $(TICKPROF_BUILD_DIR)/runtime-$(call _tp_hash,$(CC) $(CPPFLAGS) $(CFLAGS) $(_tp_cppflags) $(TICKPROF_CODE_SECTION),\
  cd $(call _tp_in_root,) && find runtime hal $(call _tp_in_home,shim) -type f -exec cat {} +)
_tp_runtime_objects := $(_tp_sources:%.cpp=$(_tp_folder)/%.o)
_tp_shim_objects := $(_tp_shims:%=$(_tp_folder)/shim/%.o)
_tp_stamp := $(TICKPROF_BUILD_DIR)/stamp-$(call _tp_hash,$(_tp_folder) $(_tp_probes) $(_tp_shims),:)
_tp_compile = mkdir -p $(@D) && $(CC) $(CPPFLAGS) $(subst $(_tp_probes),,$(CFLAGS)) -w -fno-lto \
  -ffunction-sections -fdata-sections $(if $(_tp_clang),,-Wp$(_tp_comma)-w -Wno-error) -o $@ -c

# CubeMX's rule for BUILD_DIR fails if another job makes the folder first.
$(shell mkdir -p $(TICKPROF_BUILD_DIR))

$(_tp_runtime_objects): $(_tp_folder)/%.o:
	$(_tp_compile) -x c++ -std=gnu++17 -Os -fno-exceptions -fno-rtti -fno-unwind-tables \
	  -fno-asynchronous-unwind-tables $(call _tp_in_root,$*.cpp)

$(_tp_shim_objects): $(_tp_folder)/shim/%.o:
	$(_tp_compile) -O2 -DTICKPROF_SHIM=$* $(call _tp_in_home,shim/call_site_shim.c)

$(_tp_folder)/tickprof.ld:
	mkdir -p $(@D) && sed 's/(\.text)/($(or $(TICKPROF_CODE_SECTION),.text))/g' \
	  $(call _tp_in_root,runtime/tickprof.ld) >$@

# The plugin is fetched again for `make clean all`.
$(_tp_stamp):
	@mkdir -p $(@D) && rm -f $(@D)/stamp-* $(if $(_tp_plugin),&& $(_tp_build_plugin) >/dev/null) && touch $@

$(TICKPROF_FIRMWARE_OBJECTS): $(_tp_stamp)
_tp_inputs := $(_tp_folder)/tickprof.ld $(_tp_runtime_objects) $(_tp_shim_objects)
$(TICKPROF_ELF): | $(_tp_inputs)

# ---- Additions to the Makefile's own variables

_tp_append = $(eval $(if $(filter command,$(origin $1)),override) $1 += $$($2))
_tp_cflags := $(_tp_cppflags) $(_tp_probes)
$(foreach name,CFLAGS CXXFLAGS,$(call _tp_append,$(name),_tp_cflags))

# tickprof.ld has to come before the objects, and Makefiles put LDFLAGS anywhere. So what the link
# needs is added to the compiler's name, in that one recipe. With LTO, GCC probes during the link.
_tp_link := $(_tp_inputs) \
  $(addprefix -Wl$(_tp_comma),--gc-sections $(addprefix --wrap=,$(_tp_wraps))) \
  $(if $(_tp_clang),,$(addprefix -fplugin=,$(_tp_plugin)))
_tp_cxx := $(CXX)
_tp_ld := $(LD)
_tp_if_linking = $(if $(filter $(TICKPROF_ELF:./%=%),$@), $(_tp_link))
override CC = $(_tp_cc)$(_tp_if_linking)
override CXX = $(_tp_cxx)$(_tp_if_linking)
override LD = $(_tp_ld)$(_tp_if_linking)

endif
