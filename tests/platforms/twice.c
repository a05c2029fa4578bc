// Runs the module of `Twice(int i, Span<int> values)`, read from the standard input, through the C API alone.
#include <cil2spv_rt.h>
#include <stdio.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

// Enough for the array to be streamed by the runtime's threads.
enum { COUNT = 1 << 21 };

static int run(c2s_device *device, c2s_module *twice, c2s_error *error) {
    static int32_t values[COUNT];
    for (int32_t i = 0; i < COUNT; i++) values[i] = i;
    uint64_t extent = COUNT;
    c2s_parameter parameter = {C2S_ARRAY(values, COUNT)};
    if (c2s_device_call(device, twice, &extent, &parameter, 1, error)) return 1;
    int wrong = 0;
    for (int32_t i = 0; i < COUNT; i++) wrong += values[i] != 2 * i;
    extent++;
    if (c2s_device_call(device, twice, &extent, &parameter, 1, error) != C2S_FAULT) return 1;
    printf("%d wrong, fault at %d\n", wrong, (int)error->index[0]);
    return 0;
}

int main(void) {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
#endif
    static char bytes[1 << 20];
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    c2s_context *context = NULL;
    c2s_device *device = NULL;
    c2s_module *twice = NULL;
    c2s_error error = {0};
    int failed = c2s_module_load(bytes, size, &twice, &error) || c2s_context_create(&context, &error) ||
                 c2s_device_open(context, 0, NULL, &device, &error) || run(device, twice, &error);
    if (failed) fprintf(stderr, "failed: %s\n", error.message);
    c2s_module_release(twice);
    c2s_device_release(device);
    c2s_context_release(context);
    return failed;
}
