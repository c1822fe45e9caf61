// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "device/devices.h"
#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <stdexcept>

namespace gr::gpudsp::dev {
namespace {

// A failed call leaves its status behind, where the next launch would find it.
bool succeeded(cudaError_t status)
{
    if (status != cudaSuccess)
        cudaGetLastError();
    return status == cudaSuccess;
}

std::string version_text(int version)
{
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

int driver_version()
{
    int version = 0;
    return succeeded(cudaDriverGetVersion(&version)) ? version : 0;
}

int attribute(cudaDeviceAttr which, int index)
{
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "querying the GPU");
    return value;
}

int architecture(int index)
{
    return 10 * attribute(cudaDevAttrComputeCapabilityMajor, index) +
           attribute(cudaDevAttrComputeCapabilityMinor, index);
}

gpu_limits query_limits(int index)
{
    std::size_t shared =
        std::max(attribute(cudaDevAttrMaxSharedMemoryPerBlock, index),
                 attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, index));
    // Lets the tests take the paths of a small GPU on a large one.
    if (const char* cap = std::getenv("GPUDSP_TEST_SHARED_MEMORY"))
        shared = std::min<std::size_t>(shared, std::strtoul(cap, nullptr, 10));
    return { attribute(cudaDevAttrMultiProcessorCount, index),
             shared,
             static_cast<std::size_t>(attribute(cudaDevAttrL2CacheSize, index)) };
}

//! A stream of the active GPU, which does not synchronise with the default stream.
class cuda_stream final : public stream
{
public:
    cuda_stream()
    {
        cudaStream_t stream = nullptr;
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking),
              "creating a stream");
        d_stream.reset(stream);

        cudaEvent_t event = nullptr;
        check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming),
              "creating an event");
        d_mark.reset(event);
    }

    void copy(void* to, const void* from, std::size_t bytes) override
    {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda()), "copying");
    }

    void zero(void* to, std::size_t bytes) override
    {
        check(cudaMemsetAsync(to, 0, bytes, cuda()), "clearing memory");
    }

    void mark() override
    {
        check(cudaEventRecord(d_mark.get(), cuda()), "recording an event");
    }

    void follow(stream& other) override
    {
        const cudaEvent_t event = static_cast<cuda_stream&>(other).d_mark.get();
        check(cudaStreamWaitEvent(cuda(), event, 0), "ordering two streams");
    }

    void synchronize() override
    {
        check(cudaStreamSynchronize(cuda()), "waiting for the GPU");
    }

    cudaStream_t cuda() const override { return d_stream.get(); }

private:
    template <class T>
    using owner = std::unique_ptr<T, cudaError_t (*)(T*)>;
    owner<CUstream_st> d_stream{ nullptr, cudaStreamDestroy };
    owner<CUevent_st> d_mark{ nullptr, cudaEventDestroy };
};

class gpu final : public device
{
public:
    explicit gpu(int index) : d_index(index), d_limits(query_limits(index))
    {
        activate();
        cudaFuncAttributes unused{};
        for (const auto kernel : probes)
            if (const cudaError_t status = cudaFuncGetAttributes(&unused, kernel);
                !succeeded(status))
                throw std::runtime_error(name() + " has architecture sm_" +
                                         std::to_string(architecture(index)) +
                                         " and cannot run this build's CUDA code, made "
                                         "for " GPUDSP_ARCHITECTURES " (" +
                                         cudaGetErrorString(status) +
                                         "); rebuild gr-gpudsp on this machine");
    }

    std::string name() const override { return "cuda:" + std::to_string(d_index); }
    backend code() const override { return backend::cuda; }
    const gpu_limits& limits() const { return d_limits; }

    void activate() override { check(cudaSetDevice(d_index), "selecting the GPU"); }

    std::unique_ptr<stream> make_stream() override
    {
        activate();
        return std::make_unique<cuda_stream>();
    }

    memory allocate(std::size_t bytes) override
    {
        activate();
        void* block = nullptr;
        const cudaError_t status = cudaMalloc(&block, bytes);
        if (!succeeded(status)) {
            require_memory(*this, bytes, "an allocation");
            check(status, "allocating GPU memory");
        }
        return { block, releaser(cudaFree) };
    }

    memory allocate_pinned(std::size_t bytes) override
    {
        activate();
        void* block = nullptr;
        check(cudaHostAlloc(&block, bytes, cudaHostAllocPortable),
              "allocating pinned host memory");
        return { block, releaser(cudaFreeHost) };
    }

    memory pin(void* host, std::size_t bytes) override
    {
        activate();
        if (!succeeded(cudaHostRegister(host, bytes, cudaHostRegisterPortable)))
            return {};
        return { host, releaser(cudaHostUnregister) };
    }

    residence locate(const void* pointer) override
    {
        cudaPointerAttributes where{};
        check(cudaPointerGetAttributes(&where, pointer), "locating an array");
        switch (where.type) {
        case cudaMemoryTypeHost:
            return residence::pinned;
        case cudaMemoryTypeManaged:
            return residence::device;
        case cudaMemoryTypeDevice:
            return where.device == d_index ? residence::device : residence::other_device;
        default:
            return residence::pageable;
        }
    }

    std::size_t free_memory() override
    {
        activate();
        std::size_t free = 0, total = 0;
        check(cudaMemGetInfo(&free, &total), "querying free memory");
        return free;
    }

    void wait_for(std::uintptr_t foreign_stream) override
    {
        activate();
        // The interface's codes 1 and 2 are also CUDA's handles of the default streams.
        check(foreign_stream
                  ? cudaStreamSynchronize(reinterpret_cast<cudaStream_t>(foreign_stream))
                  : cudaDeviceSynchronize(),
              "waiting for an array's stream");
    }

private:
    // Failure is ignored: it means that CUDA has shut down, or has reported a fault.
    std::function<void(void*)> releaser(cudaError_t (*release)(void*)) const
    {
        return [release, index = d_index](void* block) {
            if (succeeded(cudaSetDevice(index)))
                succeeded(release(block));
        };
    }

    const int d_index;
    const gpu_limits d_limits;
};

gpu_info describe_gpu(int index)
{
    gpu_info info;
    info.device = "cuda:" + std::to_string(index);
    try {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, index), "querying the GPU");
        info.model = properties.name;
        info.memory = properties.totalGlobalMem;
        info.architecture = architecture(index);
        cuda_device(index);
    } catch (const std::runtime_error& problem) {
        info.problem = problem.what();
    }
    return info;
}

} // namespace

void check(cudaError_t status, const char* doing)
{
    if (!succeeded(status))
        throw std::runtime_error(std::string("CUDA failed while ") + doing + ": " +
                                 cudaGetErrorString(status));
}

gpu_limits limits(device& device) { return static_cast<gpu&>(device).limits(); }

int count_gpus()
{
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (succeeded(status) && count > 0)
        return count;
    if (driver_version() == 0)
        throw std::runtime_error("no NVIDIA driver is installed, and CUDA needs one");
    if (status == cudaErrorInsufficientDriver)
        throw std::runtime_error(
            "the NVIDIA driver runs CUDA " + version_text(driver_version()) +
            ", but this build needs " + version_text(CUDART_VERSION));
    throw std::runtime_error(std::string("CUDA finds no GPU: ") +
                             cudaGetErrorString(status));
}

device& cuda_device(int index)
{
    // GPUs are never destroyed, since blocks may outlive static objects.
    static std::mutex mutex;
    static auto* const gpus = new std::map<int, std::unique_ptr<gpu>>;

    const int count = count_gpus();
    if (index >= count)
        throw std::runtime_error("there is no such GPU: CUDA finds " +
                                 std::to_string(count) + ", numbered from 0");
    const std::lock_guard lock(mutex);
    auto& entry = (*gpus)[index];
    if (!entry)
        entry = std::make_unique<gpu>(index);
    return *entry;
}

void describe_cuda(system_info& info)
{
    info.cuda_version = version_text(CUDART_VERSION);
    info.cuda_architectures = GPUDSP_ARCHITECTURES;
    if (const int version = driver_version())
        info.driver_version = version_text(version);
    try {
        for (int index = 0, count = count_gpus(); index < count; ++index)
            info.gpus.push_back(describe_gpu(index));
    } catch (const std::runtime_error& problem) {
        info.problem = problem.what();
    }
}

} // namespace gr::gpudsp::dev
