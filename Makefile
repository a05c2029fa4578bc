BUILD ?= build
CFLAGS ?= -O2 -g
STRICT := -std=c11 -D_POSIX_C_SOURCE=200809L -Wall -Wextra -Wconversion -Werror -I.

COMPILER_SOURCES := $(shell find support ir frontend-cil backend-spirv cli -name '*.c' | sort)

$(BUILD)/bin/cil2spv: $(COMPILER_SOURCES:%.c=$(BUILD)/obj/%.o)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $^ -lSPIRV-Tools -lstdc++ -lz -lm -o $@

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(STRICT) $(CFLAGS) -MMD -MP -c $< -o $@

-include $(COMPILER_SOURCES:%.c=$(BUILD)/obj/%.d)
