// Buffers, shared memory with pointers in it, local memory, a reduction, atomics and chaotic arithmetic.
#include <sycl/sycl.hpp>
#include <vector>

int main()
{
    constexpr size_t COUNT = 1024, GROUP = 64;
    sycl::queue queue{sycl::cpu_selector_v};
    std::vector<float> values(COUNT);
    sycl::buffer buffer{values};
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor out{buffer, handler, sycl::write_only};
        handler.parallel_for<class chaotic>(COUNT, [=](sycl::id<1> i) {
            float x = 0.1f + i[0] / 321.0f;
            for (int step = 0; step < 50; step++)
                x = 3 * sycl::sin(x * x) + sycl::native::exp(-x * x);
            out[i] = x;
        });
    });

    float **rows = sycl::malloc_shared<float *>(2, queue), *sum = sycl::malloc_shared<float>(2, queue);
    rows[0] = sycl::malloc_device<float>(COUNT, queue);
    rows[1] = sycl::malloc_host<float>(COUNT, queue);
    sum[0] = sum[1] = 0;
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor in{buffer, handler, sycl::read_only};
        sycl::local_accessor<float> tile{GROUP, handler};
        handler.parallel_for<class mirror>(sycl::nd_range<1>{COUNT, GROUP}, [=](sycl::nd_item<1> item) {
            tile[item.get_local_id(0)] = in[item.get_global_id(0)];
            sycl::group_barrier(item.get_group());
            rows[0][item.get_global_id(0)] = tile[GROUP - 1 - item.get_local_id(0)];
        });
    });
    queue.wait();
    queue
        .parallel_for<class reduce>(COUNT, sycl::reduction(sum, sycl::plus<>()),
                                    [=](sycl::id<1> i, auto &total) { total += rows[0][i]; })
        .wait();
    queue
        .parallel_for<class atomic_sum>(
            COUNT,
            [=](sycl::id<1> i) {
                rows[1][i] = rows[0][i] / 7;
                sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>{sum[1]} +=
                    rows[1][i];
            })
        .wait();
    return !(sycl::fabs(sum[0] - 7 * sum[1]) < 0.1f);
}
