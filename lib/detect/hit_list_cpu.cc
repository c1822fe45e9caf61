// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/hit_list.h"
#include <algorithm>
#include <tuple>

namespace gr::gpudsp {
namespace {

class cpu_list final : public hit_list
{
public:
    void collect(const cfar_job& job, hit_origin origin, dev::stream& stream) override
    {
        stream.call([this, job, origin] {
            const auto cells = static_cast<int>(job.place(job.frames, 0, job.first_col));
            for (int place = 0; place < cells; ++place)
                if (job.verdict[place] > 0)
                    d_hits.push_back(describe(job, place, origin));
        });
    }

    void rank(int frames, std::size_t maximum, ranked_hits& result) override
    {
        const auto stronger = [](const detection& a, const detection& b) {
            return std::tie(b.power, a.row, a.col) < std::tie(a.power, b.row, b.col);
        };
        result.counts.assign(frames, 0);
        result.hits.clear();
        for (const detection& hit : d_hits)
            ++result.counts[hit.frame];

        auto first = d_hits.begin(); // They were collected frame after frame.
        for (const unsigned count : result.counts) {
            const auto kept = first + static_cast<std::ptrdiff_t>(
                                          std::min<std::size_t>(count, maximum));
            std::nth_element(first, kept, first + count, stronger);
            std::sort(first, kept, stronger);
            result.hits.insert(result.hits.end(), first, kept);
            first += count;
        }
        d_hits.clear();
    }

private:
    std::vector<detection> d_hits;
};

} // namespace

std::unique_ptr<hit_list> make_hit_list_cpu() { return std::make_unique<cpu_list>(); }

} // namespace gr::gpudsp
