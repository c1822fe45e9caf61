// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_engine.h"
#include "detect/describe_hit.h"
#include <tuple>

namespace gr::gpudsp {
namespace {

bool is_stronger(const detection& a, const detection& b)
{
    return std::tie(b.power, a.row, a.col) < std::tie(a.power, b.row, b.col);
}

class cpu_list final : public hit_list
{
public:
    using hit_list::hit_list;

    void collect(const cfar_job& job,
                 int cells,
                 hit_origin origin,
                 dev::stream& stream) override
    {
        stream.call([this, job, cells, origin] {
            for (int place = 0; place < cells; ++place)
                if (job.verdict[place] > 0)
                    d_hits.push_back(describe(d_thread, job, place, origin));
        });
    }

    void rank(int frames, std::size_t maximum, ranked_hits& result) override
    {
        const auto precedes = [](const detection& a, const detection& b) {
            return priority_of(a) != priority_of(b) ? priority_of(a) < priority_of(b)
                                                    : is_stronger(a, b);
        };
        result.counts.assign(frames, 0);
        for (const detection& hit : d_hits)
            ++result.counts[hit.frame];

        auto first = d_hits.begin(); // They were collected frame after frame.
        for (const unsigned count : result.counts) {
            const auto kept = first + static_cast<std::ptrdiff_t>(
                                          std::min<std::size_t>(count, maximum));
            std::nth_element(first, kept, first + count, precedes);
            std::sort(first, kept, precedes);
            result.hits.insert(result.hits.end(), first, kept);
            first += count;
        }
        d_hits.clear();
    }

private:
    lone_thread d_thread;
    std::vector<detection> d_hits;
};

} // namespace

void hit_list::run(const cfar_engine& engine,
                   cfar_job job,
                   bool continues_row,
                   dev::stream& stream)
{
    job.hit_noise = d_noise.data();
    if (!job.verdict)
        job.verdict = d_verdict.data();
    engine(job, stream);
    collect(
        job, static_cast<int>(job.place(job.frames, 0, job.first_col)), d_next, stream);
    if (continues_row)
        d_next.col += job.out_cols;
    else
        d_next.frame += static_cast<int>(job.frames);
}

const ranked_hits& hit_list::take(std::size_t maximum)
{
    d_result.hits.clear();
    // The one more tells whether a peak is among the rest.
    rank(d_next.frame + (d_next.col > 0 ? 1 : 0), maximum + 1, d_result);
    d_next = {};
    d_result.crowded_frames = 0;
    auto from = d_result.hits.begin(), to = from;
    for (const unsigned count : d_result.counts) {
        const auto kept =
            static_cast<std::ptrdiff_t>(std::min<std::size_t>(count, maximum));
        const auto end = to == from ? to + kept : std::copy_n(from, kept, to);
        from += kept;
        if (count > maximum)
            d_result.crowded_frames += (from++)->peak ? 1 : 0;
        for (auto run = to; run != end;) { // Each priority's run is in order.
            const auto next = std::is_sorted_until(run, end, is_stronger);
            std::inplace_merge(to, run, next, is_stronger);
            run = next;
        }
        to = end;
    }
    d_result.hits.erase(to, d_result.hits.end());
    return d_result;
}

std::unique_ptr<hit_list>
make_hit_list(dev::device& device, int frames, int rows, int cols)
{
    return GPUDSP_BACKEND(device,
                          std::make_unique<cpu_list>(device, frames * rows * cols),
                          make_hit_list_cuda(device, frames, rows, cols));
}

} // namespace gr::gpudsp
