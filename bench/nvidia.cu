// For Nvidia.cs to time: CUB's sum, scan, sort and histogram, cuBLAS's matrix product in full single precision, and the
// kernels of kernels.cuh. A job keeps its inputs, one after the other, its output and its scratch memory on the device.
// Elements have 4 bytes.
#include "kernels.cuh"

#include <cub/cub.cuh>
#include <cublas_v2.h>

// As in Nvidia.cs.
enum Work {
    SUM,
    SCAN,
    SORT,
    HISTOGRAM,
    PRODUCT,
    SAXPY,
    MANDELBROT,
    NBODY,
    NAIVE_PRODUCT,
    TILED_PRODUCT,
    CONVOLUTION,
    BLACK_SCHOLES
};
constexpr int BINS = 256, ELEMENT_SIZE = 4;

struct Job {
    Work work;
    int size; // elements, or a square matrix's rows
    void *input, *output, *scratch;
    size_t scratch_size;
    cublasHandle_t blas;
};

// The input holds both factors. cuBLAS goes column by column, so swapping them gives the product row by row.
static bool multiply(Job &job) {
    const float one = 1, zero = 0, *left = static_cast<float *>(job.input);
    const float *right = left + static_cast<size_t>(job.size) * job.size;
    int rows = job.size;
    return cublasSgemm(job.blas, CUBLAS_OP_N, CUBLAS_OP_N, rows, rows, rows, &one, right, rows, left, rows, &zero,
                       static_cast<float *>(job.output), rows) == CUBLAS_STATUS_SUCCESS;
}

// Without scratch memory, CUB only says how much it needs.
static cudaError_t call_cub(Job &job) {
    auto *input = static_cast<const int *>(job.input);
    auto *output = static_cast<int *>(job.output);
    switch (job.work) {
    case SUM:
        return cub::DeviceReduce::Sum(job.scratch, job.scratch_size, static_cast<const float *>(job.input),
                                      static_cast<float *>(job.output), job.size);
    case SCAN: return cub::DeviceScan::InclusiveSum(job.scratch, job.scratch_size, input, output, job.size);
    case SORT:
        return cub::DeviceRadixSort::SortKeys(job.scratch, job.scratch_size, static_cast<const unsigned *>(job.input),
                                              static_cast<unsigned *>(job.output), job.size);
    default:
        return cub::DeviceHistogram::HistogramEven(job.scratch, job.scratch_size, input, output, BINS + 1, 0, BINS,
                                                   job.size);
    }
}

extern "C" void nvidia_release(Job *job) {
    cudaFree(job->input);
    cudaFree(job->output);
    cudaFree(job->scratch);
    if (job->blas) cublasDestroy(job->blas);
    delete job;
}

// Returns null on failure.
extern "C" Job *nvidia_prepare(Work work, int size, const void *input, size_t input_count, const void *output,
                               size_t output_count) {
    Job *job = new Job{work, size};
    bool ready = !cudaMalloc(&job->input, (input_count + 1) * ELEMENT_SIZE) &&
                 !cudaMalloc(&job->output, output_count * ELEMENT_SIZE) &&
                 !cudaMemcpy(job->input, input, input_count * ELEMENT_SIZE, cudaMemcpyHostToDevice) &&
                 !cudaMemcpy(job->output, output, output_count * ELEMENT_SIZE, cudaMemcpyHostToDevice);
    if (work == PRODUCT)
        ready = ready && !cublasCreate(&job->blas) && !cublasSetMathMode(job->blas, CUBLAS_DEFAULT_MATH); // no TF32
    else if (work < PRODUCT)
        ready = ready && !call_cub(*job) && !cudaMalloc(&job->scratch, job->scratch_size + 1);
    if (ready) return job;
    nvidia_release(job);
    return nullptr;
}

// Queues a kernel, in groups that divide the job's size.
extern "C" int nvidia_launch(Job *job, int group_width, int group_height) {
    int size = job->size;
    dim3 group(group_width, group_height), line(size / group_width), square(size / group_width, size / group_height);
    auto *input = static_cast<const float *>(job->input);
    auto *output = static_cast<float *>(job->output);
    switch (job->work) {
    case SAXPY: saxpy<<<line, group>>>(0.3f, input, output); break;
    case MANDELBROT: escape<<<square, group>>>(size, 3.0f / size, static_cast<int *>(job->output)); break;
    case NBODY:
        attract<<<line, group>>>(size, static_cast<const Body *>(job->input), static_cast<float3 *>(job->output));
        break;
    case NAIVE_PRODUCT: naive_product<<<square, group>>>(size, input, input + size * size, output); break;
    case TILED_PRODUCT: tiled_product<<<square, group>>>(size, input, input + size * size, output); break;
    case CONVOLUTION: convolve<<<square, group>>>(size, input, input + size * size, output); break;
    default: price<<<line, group>>>(input, input + size, input + 2 * size, output);
    }
    return cudaGetLastError() == cudaSuccess;
}

// Waits for the work, or for a copy of the first `count` elements of its output.
extern "C" int nvidia_wait(Job *job, void *output, size_t count) {
    return !(count ? cudaMemcpy(output, job->output, count * ELEMENT_SIZE, cudaMemcpyDeviceToHost)
                   : cudaDeviceSynchronize());
}

// Calls a library once, and waits.
extern "C" int nvidia_run(Job *job, void *output, size_t count) {
    return (job->work == PRODUCT ? multiply(*job) : call_cub(*job) == cudaSuccess) && nvidia_wait(job, output, count);
}
