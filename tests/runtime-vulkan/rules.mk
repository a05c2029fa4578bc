# The runtime's tests run hand-written shaders, and make the runtime's own allocations fail through the linker.

RUNTIME_SHADERS := $(patsubst %.comp,$(BUILD)/%.spv,$(wildcard tests/runtime-vulkan/shaders/*.comp))

$(RUNTIME_SHADERS): $(BUILD)/%.spv: %.comp tests/runtime-vulkan/shaders/common.glsl
	@mkdir -p $(@D)
	@echo "  GLSL  $<"
	@glslangValidator --quiet --target-env vulkan1.2 $< -o $@

$(BUILD)/tests/test-runtime-vulkan: $(RUNTIME_SHADERS)
$(BUILD)/tests/test-runtime-vulkan: RUNTIME_LIBRARIES += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc
