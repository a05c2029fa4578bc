# The front end's tests compare our reader with the answers that .NET itself gives. The oracle runs each time, because
# its answers depend on the installed runtime.
ORACLE_SOURCES := $(wildcard $(foreach project,oracle library,tests/frontend-cil/$(project)/*.cs*))

$(BUILD)/oracle/built: $(ORACLE_SOURCES)
	$(DOTNET_BUILD) -c Release tests/frontend-cil/oracle
	@mkdir -p $(@D) && touch $@

.PHONY: oracle-answers
oracle-answers: $(BUILD)/oracle/built
	dotnet $(call dotnet_program,MetadataOracle) $(BUILD)/oracle

test-frontend-cil: oracle-answers
