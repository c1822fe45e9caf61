// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/noise.h"

namespace gr::gpudsp {

void run_on_cpu(const noise_job& job)
{
    // The words are drawn first, in a loop that the processor can overlap.
    constexpr std::uint64_t batch = 64;
    std::array<random_words, batch> words;
    std::array<float, 4 * batch> values;
    for (std::uint64_t done = 0; done < job.count;) {
        const std::uint64_t position = job.first + done, skipped = position % 4;
        const std::uint64_t count = std::min(4 * batch - skipped, job.count - done);
        for (std::uint64_t i = 0; i < batch; ++i)
            words[i] = philox(position / 4 + i, job.seed);
        for (std::uint64_t i = 0; 4 * i < skipped + count; ++i)
            std::copy_n(job.values(words[i]).begin(), 4, &values[4 * i]);
        std::copy_n(&values[skipped], count, job.out + done);
        done += count;
    }
}

} // namespace gr::gpudsp
