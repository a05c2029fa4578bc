// Runs a shipped module without .NET: the kernel Matrices.Naive of the C# samples, from the file that is the argument.
#include <cil2spv_rt.h>
#include <stdio.h>

enum { SIZE = 64, CELLS = SIZE * SIZE };

static c2s_status multiply(c2s_module *naive, const float *left, const float *right, float *product, c2s_error *error) {
    // One extent for each of the kernel's indices, and then its other parameters in their order.
    uint64_t extents[] = {SIZE, SIZE};
    c2s_parameter parameters[] = {
        {C2S_ARRAY(left, CELLS)}, {C2S_ARRAY(right, CELLS)}, {C2S_ARRAY(product, CELLS)}, {C2S_VALUE(int32_t, SIZE)}};

    c2s_context *context = NULL;
    c2s_device *device = NULL;
    c2s_status status = c2s_context_create(&context, error);
    if (status == C2S_OK) status = c2s_device_open(context, 0, NULL, &device, error);
    if (status == C2S_OK) status = c2s_device_call(device, naive, extents, parameters, 4, error);
    c2s_device_release(device);
    c2s_context_release(context);
    return status;
}

static int count_wrong(const float *left, const float *right, const float *product) {
    int wrong = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        float sum = 0;
        for (int k = 0; k < SIZE; k++) sum += left[cell / SIZE * SIZE + k] * right[k * SIZE + cell % SIZE];
        wrong += product[cell] != sum;
    }
    return wrong;
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fprintf(stderr, "Give the path of Matrices.Naive.spv.\n");
        return 2;
    }
    static char bytes[1 << 20];
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    static float left[CELLS], right[CELLS], product[CELLS];
    for (int cell = 0; cell < CELLS; cell++) {
        left[cell] = (float)(cell % 7);
        right[cell] = (float)(cell % 11);
    }

    c2s_module *naive = NULL;
    c2s_error error;
    int failed = c2s_module_load(bytes, size, &naive, &error) || multiply(naive, left, right, product, &error);
    c2s_module_release(naive);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    int wrong = count_wrong(left, right, product);
    printf("%d of %d cells equal the CPU's.\n", CELLS - wrong, CELLS);
    return wrong > 0;
}
