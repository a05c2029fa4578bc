#include "tests/backend-spirv/array_kernels.h"

#include <stdarg.h>
#include <stdio.h>

// The arguments after the three addresses. The lengths come first, by buffer.
#define WIDTH "argument.i32:6"
#define HEIGHT "argument.i32:7"
#define ORIGIN "argument.i32:8"
#define STEPS "argument.i32:9"
#define DIVISOR "argument.i32:10"

enum { OUTPUT = 2 };

typedef const char *Name;

typedef struct Writer {
    TestKernel *test;
    ArrayKernel shape;
    Text text;
    uint32_t names;
    Name x, y;
} Writer;

#define LINE(writer, ...) TEST_WRITE((writer)->test, (writer)->text, __VA_ARGS__)

static Name value(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
static Name value(Writer *writer, const char *format, ...) {
    char operation[128];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(operation, sizeof operation, format, arguments);
    va_end(arguments);
    Name name = arena_format(&writer->test->arena, "%%v%u", writer->names++);
    LINE(writer, "%s = %s\n", name, operation);
    return name;
}

static Name plus(Writer *writer, Name number, int amount) {
    return value(writer, "add i32 %s, i32:%d", number, amount);
}

static int small_offset(Writer *writer) { return (int)(test_random(&writer->shape.seed) % 3) - 1; }

static Name flatten(Writer *writer, Name row, Name length, Name column) {
    return value(writer, "add i32 %s, %s", value(writer, "mul i32 %s, %s", row, length), column);
}

static Name own_index(Writer *writer) { return flatten(writer, writer->y, WIDTH, writer->x); }

static void check_below(Writer *writer, Name index, Name limit, uint32_t fault) {
    LINE(writer, "check[%u] %s\n", fault, value(writer, "ult bool %s, %s", index, limit));
}

static Name wide_element(Writer *writer, uint32_t buffer, Name index) {
    Name bytes = value(writer, "mul i64 %s, i64:%u", index, writer->shape.field_size * writer->shape.field_count);
    return value(writer, "offset ptr argument.ptr:%u, %s", buffer, bytes);
}

static Name element(Writer *writer, uint32_t buffer, Name index) {
    check_below(writer, index, arena_format(&writer->test->arena, "argument.i32:%u", BUFFER_COUNT + buffer), buffer);
    return wide_element(writer, buffer, value(writer, "zext i64 %s", index));
}

static Name read_sum(Writer *writer) { return value(writer, "load[4] i32 %%sum"); }

static void add_to_sum(Writer *writer, Name number) {
    Name scaled = value(writer, "mul i32 %s, i32:31", read_sum(writer));
    LINE(writer, "store[4] %%sum, %s\n", value(writer, "add i32 %s, %s", scaled, number));
}

static void read_fields(Writer *writer, Name address) {
    uint32_t size = writer->shape.field_size;
    for (uint32_t field = 0; field < writer->shape.field_count; field++) {
        Name place = value(writer, "offset ptr %s, i64:%u", address, field * size);
        Name number = value(writer, "load[%u] %s %s", size, size == 8 ? "i64" : "i32", place);
        if (size == 8) add_to_sum(writer, value(writer, "narrow i32 %s", value(writer, "lshr i64 %s, i32:32", number)));
        add_to_sum(writer, size == 8 ? value(writer, "narrow i32 %s", number) : number);
    }
}

static void write_fields(Writer *writer) {
    uint32_t size = writer->shape.field_size;
    Name address = element(writer, OUTPUT, own_index(writer));
    for (uint32_t field = 0; field < writer->shape.field_count; field++) {
        Name number = plus(writer, read_sum(writer), (int)field);
        if (size == 8) number = value(writer, "mul i64 %s, i64:1234567890123", value(writer, "sext i64 %s", number));
        LINE(writer, "store[%u] %s, %s\n", size, value(writer, "offset ptr %s, i64:%u", address, field * size), number);
    }
}

// ---- Control flow

static uint32_t open_if(Writer *writer, Name condition) {
    uint32_t label = writer->names++;
    LINE(writer, "branch %s -> then%u, end%u\nthen%u:\n", condition, label, label, label);
    return label;
}

static void close_if(Writer *writer, uint32_t label) { LINE(writer, "jump -> end%u\nend%u:\n", label, label); }

static uint32_t open_loop(Writer *writer, int start, Name limit, Name *counter) {
    uint32_t label = writer->names++;
    LINE(writer, "%%k%u = alloc[0] ptr i64:4\nstore[4] %%k%u, i32:%d\njump -> loop%u\nloop%u:\n", label, label, start,
         label, label);
    *counter = value(writer, "load[4] i32 %%k%u", label);
    Name goes_on = value(writer, "slt bool %s, %s", *counter, limit);
    LINE(writer, "branch %s -> body%u, end%u\nbody%u:\n", goes_on, label, label, label);
    return label;
}

static void close_loop(Writer *writer, uint32_t label, Name counter) {
    Name next = plus(writer, counter, 1);
    LINE(writer, "store[4] %%k%u, %s\njump -> loop%u\nend%u:\n", label, next, label, label);
}

static Name is_within(Writer *writer, Name number, Name limit) {
    Name is_positive = value(writer, "sle bool i32:0, %s", number);
    return value(writer, "and bool %s, %s", is_positive, value(writer, "slt bool %s, %s", number, limit));
}

// Opens a conditional for a neighbour that is in the grid, and gives its index.
static uint32_t open_if_inside(Writer *writer, Name *index) {
    Name row = plus(writer, writer->y, writer->shape.rank == 2 ? small_offset(writer) : 0);
    Name column = plus(writer, writer->x, small_offset(writer));
    Name has_row = is_within(writer, row, HEIGHT);
    uint32_t label = open_if(writer, value(writer, "and bool %s, %s", has_row, is_within(writer, column, WIDTH)));
    *index = flatten(writer, row, WIDTH, column);
    return label;
}

// ---- Reads

static Name clamp(Writer *writer, Name position, Name offset, Name limit) {
    Name raised = value(writer, "smax i32 %s, i32:0", value(writer, "add i32 %s, %s", position, offset));
    return value(writer, "smin i32 %s, %s", raised, plus(writer, limit, -1));
}

static void read_window(Writer *writer, uint32_t buffer) {
    Name down = NULL;
    Name across = NULL;
    uint32_t outer = open_loop(writer, -1, "i32:2", &down);
    uint32_t inner = open_loop(writer, 0, "i32:2", &across);
    Name row = clamp(writer, writer->y, down, HEIGHT);
    read_fields(writer, element(writer, buffer, flatten(writer, row, WIDTH, clamp(writer, writer->x, across, WIDTH))));
    Name weight = flatten(writer, HEIGHT, WIDTH, plus(writer, flatten(writer, down, "i32:2", across), -4));
    read_fields(writer, element(writer, buffer, weight));
    close_loop(writer, inner, across);
    close_loop(writer, outer, down);
}

static void read_product(Writer *writer, bool through_output) {
    Name step = NULL;
    uint32_t loop = open_loop(writer, 0, STEPS, &step);
    if (through_output) read_fields(writer, element(writer, OUTPUT, own_index(writer)));
    read_fields(writer, element(writer, 0, flatten(writer, writer->y, WIDTH, step)));
    read_fields(writer,
                element(writer, 1, through_output ? own_index(writer) : flatten(writer, step, WIDTH, writer->x)));
    if (through_output) write_fields(writer);
    close_loop(writer, loop, step);
}

static void read_row(Writer *writer) {
    Name step = NULL;
    uint32_t loop = open_loop(writer, 0, STEPS, &step);
    read_fields(writer, element(writer, 0, flatten(writer, writer->x, HEIGHT, step)));
    close_loop(writer, loop, step);
}

static void read_grid(Writer *writer, uint32_t buffer) {
    Name column = plus(writer, writer->x, writer->shape.margin ? small_offset(writer) : 0);
    check_below(writer, writer->y, HEIGHT, 3);
    check_below(writer, column, WIDTH, 4);
    Name row = value(writer, "zext i64 %s", writer->y);
    Name start = value(writer, "mul i64 %s, %s", row, value(writer, "zext i64 " WIDTH));
    read_fields(writer, wide_element(writer, buffer,
                                     value(writer, "add i64 %s, %s", start, value(writer, "zext i64 %s", column))));
}

static uint32_t open_if_odd(Writer *writer) {
    return open_if(writer, value(writer, "ne bool %s, i32:0", value(writer, "and i32 %s, i32:1", read_sum(writer))));
}

static void read_if_odd(Writer *writer) {
    Name step = NULL;
    uint32_t loop = open_loop(writer, 0, STEPS, &step);
    read_fields(writer, element(writer, 0, flatten(writer, writer->y, WIDTH, step)));
    uint32_t outer = open_if_odd(writer);
    read_fields(writer, element(writer, 0, own_index(writer)));
    uint32_t inner = open_if_odd(writer);
    read_fields(writer, element(writer, 0, step));
    close_if(writer, inner);
    close_if(writer, outer);
    close_loop(writer, loop, step);
}

static void read_unless_at_end(Writer *writer, uint32_t buffer) {
    Name is_first = value(writer, "eq bool %s, i32:0", writer->x);
    Name is_last = value(writer, "eq bool %s, %s", writer->x, plus(writer, WIDTH, -1));
    uint32_t label = open_if(writer, value(writer, "not bool %s", value(writer, "or bool %s, %s", is_first, is_last)));
    for (int offset = -1; offset <= 1; offset++)
        read_fields(writer, element(writer, buffer, plus(writer, own_index(writer), offset)));
    close_if(writer, label);
}

static Name choose_index(Writer *writer, ArrayRead read) {
    Name own = own_index(writer);
    switch (read) {
    case READ_NEIGHBOUR: {
        int rows = writer->shape.rank == 2 ? small_offset(writer) : 0;
        return plus(writer, flatten(writer, arena_format(&writer->test->arena, "i32:%d", rows), WIDTH, own),
                    small_offset(writer));
    }
    case READ_SELECTED: {
        Name has_left = value(writer, "slt bool i32:0, %s", own);
        return value(writer, "select i32 %s, %s, i32:0", has_left, plus(writer, own, -1));
    }
    case READ_TRANSPOSED: return flatten(writer, writer->x, HEIGHT, writer->y);
    case READ_DIVIDED:
        LINE(writer, "check[5] %s\n", value(writer, "ne bool " DIVISOR ", i32:0"));
        return value(writer, "udiv i32 %s, " DIVISOR, own);
    case READ_MASKED: return value(writer, "and i32 %s, i32:7", read_sum(writer));
    case READ_GATHERED: return value(writer, "popcount i32 %s", value(writer, "and i32 %s, i32:85", read_sum(writer)));
    default: return own;
    }
}

static void add_read(Writer *writer, ArrayRead read) {
    uint32_t buffer = read == READ_OWN;
    Name index = NULL;
    if (read == READ_CLAMPED) {
        read_window(writer, buffer);
    } else if (read == READ_PRODUCT || read == READ_THROUGH_OWN_STORE) {
        read_product(writer, read == READ_THROUGH_OWN_STORE);
    } else if (read == READ_IF_ODD_SUM) {
        read_if_odd(writer);
    } else if (read == READ_UNLESS_AT_END) {
        read_unless_at_end(writer, buffer);
    } else if (read == READ_ROW) {
        read_row(writer);
    } else if (read == READ_GRID) {
        read_grid(writer, buffer);
    } else if (read == READ_IF_INSIDE) {
        uint32_t label = open_if_inside(writer, &index);
        read_fields(writer, element(writer, buffer, index));
        close_if(writer, label);
    } else {
        read_fields(writer, element(writer, buffer, choose_index(writer, read)));
    }
}

static void add_write(Writer *writer) {
    if (writer->shape.write == WRITE_ALWAYS) {
        write_fields(writer);
        return;
    }
    Name index = NULL;
    uint32_t label = writer->shape.write == WRITE_IF_INSIDE ? open_if_inside(writer, &index) : open_if_odd(writer);
    write_fields(writer);
    close_if(writer, label);
}

TestKernel *test_create_array_kernel(ArrayKernel shape) {
    TestKernel *test = test_create_kernel(shape.width - 2 * shape.margin);
    test->kernel.rank = shape.rank;
    test->first[0] = (int64_t)shape.origin + shape.margin;
    if (shape.rank == 2) {
        test->first[1] = shape.margin;
        test->extent[1] = shape.height - 2 * shape.margin;
    }
    for (uint32_t buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        test->kernel.buffers.items[buffer].alignment = shape.field_size;
        test->kernel.buffers.items[buffer].element_size = shape.field_size * shape.field_count;
        test_add_value(test, 4, shape.width * shape.height - shape.missing[buffer]);
    }
    const uint32_t values[] = {shape.width, shape.height, (uint32_t)shape.origin, shape.steps, shape.divisor};
    for (size_t index = 0; index < COUNT_OF(values); index++) test_add_value(test, 4, values[index]);

    Writer writer = {.test = test, .shape = shape, .y = shape.rank == 2 ? "index.i32:1" : "i32:0"};
    LINE(&writer, "entry:\n%%sum = alloc[0] ptr i64:4\n");
    writer.x = shape.origin ? value(&writer, "sub i32 index.i32:0, " ORIGIN) : "index.i32:0";
    for (uint32_t index = 0; index < shape.read_count; index++) add_read(&writer, shape.reads[index]);
    add_write(&writer);
    LINE(&writer, "return");
    test_parse_kernel(test, writer.text.items);
    return test;
}
