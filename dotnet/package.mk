# make package: the NuGet packages Cil2Spv and Cil2Spv.Tool, in $(BUILD)/packages.
#
# NuGet never unpacks one version twice. To try a rebuilt package, give NUGET_PACKAGES an empty directory.

VERSION := $(shell sed -n 's/.*CIL2SPV_VERSION "\(.*\)"/\1/p' cli/version.h)
PACKAGES := $(BUILD)/packages/Cil2Spv.$(VERSION).nupkg $(BUILD)/packages/Cil2Spv.Tool.$(VERSION).nupkg

# The directories are listed too, so that deleting a file counts as a change.
PACKAGE_INPUTS := $(shell find dotnet) Directory.Build.props $(wildcard README.md) cli/version.h

.PHONY: package
package: $(PACKAGES)

$(PACKAGES) &: $(BUILD)/stripped/cil2spv $(BUILD)/stripped/libcil2spv_rt.so $(PACKAGE_INPUTS)
	@rm -f $(BUILD)/packages/Cil2Spv.*nupkg
	dotnet pack --verbosity quiet -c Release dotnet/package/packages.slnx

$(BUILD)/stripped/cil2spv: $(COMPILER)
	@install -D -s $< $@

$(BUILD)/stripped/libcil2spv_rt.so: $(RUNTIME)
	@install -D -s $< $@
