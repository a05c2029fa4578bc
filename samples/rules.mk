# make demo and make test-samples. The samples write their pictures to the current directory, here $(BUILD)/samples.

run_sample = cd $(BUILD)/samples && CIL2SPV_DEVICE=$(DEVICE) dotnet "$$Cil2SpvBuildDir/dotnet/bin/$1/release/$1.dll"

.PHONY: demo test-samples
demo:
	@scripts/setup build
	@$(MAKE) all
	$(DOTNET_BUILD) -c Release samples/csharp
	@mkdir -p $(BUILD)/samples
	$(call run_sample,Samples) mandelbrot

test-samples: solution $(BUILD)/samples/multiply
	$(call run_sample,Samples) --small all
	$(call run_sample,FSharpSample)
	$(call run_sample,OrleansSample)
	$(COMPILER) $(call dotnet_program,Samples) --kernel Matrices.Naive -o $(BUILD)/samples
	LD_LIBRARY_PATH=$(BUILD)/lib $(BUILD)/samples/multiply $(BUILD)/samples/Matrices.Naive.spv

$(BUILD)/samples/multiply: samples/c/multiply.c $(RUNTIME)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $^ -o $@
