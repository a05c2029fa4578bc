# The differential tester. docs/testing.md describes it.
COUNT ?= 1000
SEED ?= 1
INTERPRETER := $(BUILD)/tests/interpret
DIFFERENTIAL = env CIL2SPV_VERIFY=1 dotnet $(call dotnet_program,DifferentialTester) \
	--compiler $(COMPILER) --interpreter $(INTERPRETER)

$(INTERPRETER): $(call objects,obj,tests/differential/interpret.c $(call sources,support ir frontend-cil))
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lz -lm -o $@

.PHONY: differential-tester differential test-differential
differential-tester: all $(INTERPRETER)
	$(DOTNET_BUILD) -c Release tests/differential/Tester

differential: differential-tester
	CIL2SPV_DEVICE=$(DEVICE) $(DIFFERENTIAL) --count $(COUNT) --seed $(SEED) $(if $(SAVE),--save "$(SAVE)") $(OPTIONS)

test-differential: differential-tester
	scripts/each-driver $(DIFFERENTIAL) --count 300 --seed 1 --stages release-ir,debug-ir,release-O0,debug-O0,release,debug
	scripts/each-driver $(DIFFERENTIAL) --count 120 --seed 1 --stages release-arrays
	scripts/each-driver $(DIFFERENTIAL) --count 24 --seed 1 --stages release-groups
