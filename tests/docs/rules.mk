# Builds every ```csharp block of the manual with the real build step, and runs the C example on its page's kernel.

.PHONY: test-docs
test-docs: solution $(BUILD)/docs/saxpy
	awk -v root="$$PWD" -f tests/docs/examples.awk README.md docs/*.md samples/README.md >$(BUILD)/docs/Examples.cs
	$(DOTNET_BUILD) -c Release --no-dependencies tests/docs
	$(COMPILER) $(call dotnet_program,DocExamples) --kernel docs_c_api_md.Saxpy -o $(BUILD)/docs
	test "$$(LD_LIBRARY_PATH=$(BUILD)/lib $(BUILD)/docs/saxpy $(BUILD)/docs/docs_c_api_md.Saxpy.spv)" = "12 24 36"

$(BUILD)/docs/saxpy: docs/c-api.md $(RUNTIME)
	@mkdir -p $(@D)
	awk '/^```/ { inside = /^```c\r?$$/; next } inside' $< >$@.c
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $@.c $(RUNTIME) -o $@
