# make            the compiler and the runtime library
# make demo       installs what is missing, then runs a sample on a Vulkan device
# make test       installs what is missing, then runs every test; docs/testing.md lists the narrower targets
# make check      the same, and the linters: what CI runs
# make release    the packages with the native files of every platform; docs/platforms.md has more
# make package, make bench, make lint, make install PREFIX=..., make clean
#
# Targets are named by relative paths, so the checkout's own path may hold spaces. BUILD may not.

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

# These goals run make again or change what the others see, so they cannot run beside another goal.
ifneq ($(and $(word 2,$(MAKECMDGOALS)),$(filter clean demo test check cross release,$(MAKECMDGOALS))),)
.NOTPARALLEL:
endif

export Cil2SpvBuildDir := $(abspath $(BUILD))
export DOTNET_NOLOGO := 1
# Built programs and tools do not search PATH for .NET.
export DOTNET_ROOT ?= $(shell dirname "$$(readlink -f "$$(command -v dotnet || echo /usr/lib/dotnet/dotnet)")")

VERSION := $(shell sed -n 's/.*CIL2SPV_VERSION "\(.*\)"/\1/p' cli/version.h)
LANGUAGE := -std=c11 -D_POSIX_C_SOURCE=200809L -ffp-contract=off -I. -Isupport/include -Iruntime-vulkan/include
WARNINGS := -Wall -Wextra -Wconversion -Werror
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
TEST_MACROS := -DTEST_BUILD_DIR='"$(BUILD)"'

# scripts/cross.mk sets this and the files' names and libraries below, to build for another platform.
OTHER_SYSTEM := %_windows.c
COMPONENTS := support ir frontend-cil runtime-vulkan backend-spirv cli
sources = $(sort $(filter-out $(OTHER_SYSTEM),$(if $(wildcard $1),$(shell find $(wildcard $1) -name '*.c'))))
objects = $(patsubst %.c,$(BUILD)/$1/%.o,$2)

COMPILER := $(BUILD)/bin/cil2spv
RUNTIME := $(BUILD)/lib/libcil2spv_rt.so
COMPILER_SOURCES := $(call sources,support ir frontend-cil backend-spirv cli)
RUNTIME_SOURCES := $(call sources,runtime-vulkan) $(filter support/interface% support/wide_windows.c,$(COMPILER_SOURCES))
# Dropping the unused parts of libstdc++ lets the compiler run on an older glibc.
COMPILER_LIBRARIES := -Wl,--gc-sections,-Bstatic -lSPIRV-Tools -lstdc++ -lz -Wl,-Bdynamic -static-libgcc -pthread -lm
RUNTIME_EXPORTS := -Wl,-soname,libcil2spv_rt.so,--version-script=scripts/runtime.map
RUNTIME_LIBRARIES := -pthread -ldl -lm

.DELETE_ON_ERROR:
.PHONY: all clean
all: $(COMPILER) $(RUNTIME)

# ---- The compiler and the runtime

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fno-semantic-interposition -MMD -MP -c $< -o $@

$(COMPILER): $(call objects,obj,$(COMPILER_SOURCES))
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(COMPILER_LIBRARIES) -o $@

$(RUNTIME): $(call objects,obj,$(RUNTIME_SOURCES)) scripts/runtime.map
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--no-undefined $(RUNTIME_EXPORTS) $(filter %.o,$^) $(RUNTIME_LIBRARIES) -o $@

clean:
	rm -rf $(BUILD)

# ---- C tests: each component's are linked with only the components that it may use

USES_support := support
USES_ir := support ir
USES_frontend-cil := support ir frontend-cil
USES_runtime-vulkan := runtime-vulkan
USES_backend-spirv := support ir backend-spirv runtime-vulkan
USES_cli := $(COMPONENTS)

# The tests that use a device run on each driver.
test_runner = $(if $(filter runtime-vulkan,$(USES_$1)),scripts/each-driver)

tested_sources = $(filter-out cli/main_posix.c,$(call sources,$(USES_$1)) $(wildcard support/interface*.c))

$(BUILD)/sanitized/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC    $< (sanitized)"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZE) $(TEST_MACROS) -MMD -MP -c $< -o $@

# A test's rules.mk adds the files that it reads as prerequisites of test-<component>.
define component_tests
.PHONY: test-$1
test-$1: $(BUILD)/tests/test-$1
	$(call test_runner,$1) $(BUILD)/tests/test-$1 $$(TEST_FLAGS)

$(BUILD)/tests/test-$1: $(call objects,sanitized,$(sort $(wildcard tests/$1/*.c) $(call tested_sources,$1)))
	@mkdir -p $$(@D)
	@echo "  LINK  $$@"
	@$(CC) $(SANITIZE) $$(filter %.o,$$^) -lcriterion -lSPIRV-Tools -lstdc++ -lz $$(RUNTIME_LIBRARIES) -o $$@
endef
$(foreach component,$(COMPONENTS),$(eval $(call component_tests,$(component))))

# ---- .NET

SOLUTION := cil2spv.slnx
# Two .NET builds at once would write the same files. The build servers outlive a build, so they must not keep the lock.
ONE_AT_A_TIME := flock --close Makefile
DOTNET_BUILD := $(ONE_AT_A_TIME) dotnet build --verbosity quiet
dotnet_program = $(BUILD)/dotnet/bin/$1/release/$1.dll

.PHONY: solution test-dotnet bench
solution: all
	$(DOTNET_BUILD) -c Release $(SOLUTION)

# The language tests also run in Debug, where Roslyn's IL differs, and without the compiler's optional passes.
PROJECT_TESTS := $(patsubst tests/dotnet/%,test-%,$(wildcard tests/dotnet/*.Tests))
LANGUAGE_TESTS := test-language-Debug test-language-O0
.PHONY: $(PROJECT_TESTS) $(LANGUAGE_TESTS)
test-dotnet: $(PROJECT_TESTS) $(LANGUAGE_TESTS)

# The device code's tests simulate their drivers.
$(PROJECT_TESTS): test-%: solution
	$(if $(filter Cil2Spv.Device.Tests,$*),,scripts/each-driver) dotnet test $(call dotnet_program,$*)

$(LANGUAGE_TESTS): test-language-%: solution
	$(DOTNET_BUILD) -c $* tests/dotnet/Cil2Spv.Language.Tests
	scripts/each-driver dotnet test --no-build -c $* tests/dotnet/Cil2Spv.Language.Tests

# Naming a device makes it an error to have none, where the library would use the CPU.
DEVICE := "$${CIL2SPV_DEVICE:-vulkan}"

# CUB and cuBLAS are timed too where the CUDA toolkit is installed.
NVIDIA_BENCH := $(BUILD)/dotnet/bin/Bench/release/libbench_nvidia.so

$(NVIDIA_BENCH): bench/nvidia.cu bench/kernels.cuh
	@mkdir -p $(@D)
	nvcc -O3 -arch=native -shared -Xcompiler -fPIC $< -lcublas -o $@

# ROWS=compiler times the compiler, on the inputs that any further words name.
ifeq ($(firstword $(ROWS)),compiler)
bench: $(COMPILER)
	$(DOTNET_BUILD) -c Release bench/compiler/CompilerBench.csproj
	dotnet $(call dotnet_program,CompilerBench) $(COMPILER) $(BUILD)/compiler-inputs $(filter-out compiler,$(ROWS))
else
bench: all $(if $(shell command -v nvcc),$(NVIDIA_BENCH))
	$(DOTNET_BUILD) -c Release bench/Bench.csproj
	CIL2SPV_DEVICE=$(DEVICE) dotnet $(call dotnet_program,Bench) $(ROWS)
endif

# ---- Everything

# They run side by side, the longest first. A rules.mk adds its own with TESTS +=.
TESTS := test-dotnet test-differential test-package test-publish $(COMPONENTS:%=test-%) test-samples test-docs test-install

.PHONY: test check
test:
	@scripts/setup test
	@$(MAKE) --output-sync=target $(TESTS)

check:
	@scripts/setup lint
	@$(MAKE) --output-sync=target lint $(TESTS)

# ---- Lint

C_FILES := $(sort $(shell find $(wildcard $(COMPONENTS) tests samples bench) -name '*.[ch]'))

.PHONY: lint lint-format lint-includes lint-tidy lint-dotnet
lint: lint-format lint-includes lint-tidy lint-dotnet

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	@scripts/check-includes $(filter $(addsuffix /%,$(COMPONENTS)),$(C_FILES))

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter-out $(OTHER_SYSTEM) %.h,$(C_FILES)))

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo "  TIDY  $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) $(TEST_MACROS) -fno-caret-diagnostics \
		-idirafter "$$($(CC) -print-file-name=include)"
	@$(CC) $(LANGUAGE) $(TEST_MACROS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@touch $@

lint-dotnet: solution
	dotnet format whitespace --folder --include dotnet/ tests/ samples/ bench/ --verify-no-changes
	Configuration=Release $(ONE_AT_A_TIME) dotnet format style $(SOLUTION) --no-restore --verify-no-changes

include scripts/install.mk scripts/cross.mk dotnet/package.mk samples/rules.mk $(wildcard tests/*/rules.mk)
-include $(wildcard $(foreach kind,obj sanitized tidy,$(patsubst %.c,$(BUILD)/$(kind)/%.d,$(filter %.c,$(C_FILES)))))
