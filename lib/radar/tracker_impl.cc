// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "runtime/message_base.h"
#include "runtime/radio_tags.h"
#include <gnuradio/gpudsp/tracker.h>
#include <gnuradio/io_signature.h>
#include <Eigen/LU>
#include <algorithm>
#include <bitset>
#include <climits>
#include <mutex>
#include <tuple>

namespace gr::gpudsp {
namespace {

using namespace runtime;

// Standard deviations, in cells. An extended target's peak wanders from frame to frame.
constexpr double range_error = 0.5, velocity_error = 0.3, range_wander = 0.2;
// A narrow broadcast's echo is many cells wide, and its range far less certain than that.
// So each track learns how many times greater its range's variance is. It begins
// high, but only on confirmation, since a wide gate would confirm false alarms.
constexpr double first_scatter = 8, scatter_rate = 0.25;
constexpr double gate = 3.5;              // In standard deviations.
constexpr std::size_t max_candidates = 8; // Per track, which bounds the assignment.
constexpr int max_window = 64;

constexpr int range = 0, velocity = 1; // Indices in a state.

//! A Kalman filter's state: a range and its rate of change, with their covariance.
struct track_state {
    Eigen::Vector2d x;
    Eigen::Matrix2d p;

    //! After \p seconds at one unknown acceleration, of standard deviation \p sigma.
    track_state predicted(double seconds, double sigma) const
    {
        const Eigen::Matrix2d motion{ { 1, seconds }, { 0, 1 } };
        const Eigen::Vector2d push(sigma * seconds * seconds / 2, sigma * seconds);
        return { motion * x, motion * p * motion.transpose() + push * push.transpose() };
    }

    track_state corrected(const track_state& measured) const
    {
        const Eigen::Matrix2d gain = p * (p + measured.p).inverse();
        return { x + gain * (measured.x - x), gain * measured.p };
    }
};

struct target {
    track_state state;
    float snr_db, angle_deg;
};

//! A `targets` message.
struct target_frame {
    std::int64_t number;
    radio_time time;
    double range_step;
    double velocity_span; //!< Velocities this far apart look alike; 0 if none do.
    bool has_angles;
    std::vector<target> targets; //!< By rising range.
};

std::vector<double> numbers_in(const pmt::pmt_t& message, const char* key)
{
    const pmt::pmt_t values = field(message, key);
    if (pmt::is_f64vector(values))
        return pmt::f64vector_elements(values);
    if (!pmt::is_f32vector(values))
        throw std::invalid_argument(fmt::format("it has no vector of floats {}", key));
    const std::vector<float> floats = pmt::f32vector_elements(values);
    return { floats.begin(), floats.end() };
}

axis axis_in(const pmt::pmt_t& message, const char* key, const char* name)
{
    const auto found = axis::from(field(message, key));
    if (!found || found->name != name || found->step == 0)
        throw std::invalid_argument(fmt::format(
            "it has no {} of {}, as a range-Doppler map's targets have", key, name));
    return *found;
}

target_frame frame_in(const pmt::pmt_t& message)
{
    const axis rows = axis_in(message, "row_axis", "velocity"),
               cols = axis_in(message, "col_axis", "range");
    const auto count = number(field(message, "frame"));
    const auto time = radio_time::from(field(message, "rx_time"));
    if (!count || std::abs(*count) > 0x1p60 || !time)
        throw std::invalid_argument(
            "it lacks frame or rx_time, which pulse_framer gives");

    // Zero velocity is the middle row, so the first row is half the span away.
    target_frame frame{ std::llround(*count),
                        *time,
                        cols.step,
                        rows.start * rows.step < 0 ? 2 * std::abs(rows.start) : 0,
                        !pmt::is_null(field(message, "angle_deg")),
                        {} };
    const auto ranges = numbers_in(message, "range"),
               velocities = numbers_in(message, "velocity"),
               snrs = numbers_in(message, "snr_db"),
               angles = frame.has_angles ? numbers_in(message, "angle_deg")
                                         : std::vector<double>(ranges.size(), NAN);
    for (const auto* values : { &velocities, &snrs, &angles })
        if (values->size() != ranges.size())
            throw std::invalid_argument("its vectors differ in length");
    const Eigen::Vector2d errors(range_error * cols.step, velocity_error * rows.step);
    for (std::size_t i = 0; i < ranges.size(); ++i)
        if (std::isfinite(ranges[i] + velocities[i]))
            frame.targets.push_back(
                { { { ranges[i], velocities[i] }, errors.cwiseAbs2().asDiagonal() },
                  static_cast<float>(snrs[i]),
                  static_cast<float>(angles[i]) });
    std::sort(frame.targets.begin(), frame.targets.end(), [](auto& a, auto& b) {
        return a.state.x[range] < b.state.x[range];
    });
    return frame;
}

class tracker_impl final : public message_base<tracker>
{
public:
    tracker_impl(std::pair<int, int> confirm, int drop_after, double max_acceleration)
        : block(
              "gpudsp_tracker", io_signature::make(0, 0, 0), io_signature::make(0, 0, 0)),
          message_base("targets"),
          d_window(require_range("confirm[1]", confirm.second, 1, max_window)),
          d_needed(require_range("confirm[0]", confirm.first, 1, d_window)),
          d_drop_after(require_range("drop_after", drop_after, 0, 1'000'000)),
          d_acceleration(require_positive("max_acceleration", max_acceleration))
    {
        message_port_register_out(d_port);
    }

private:
    //! All is as of its last detection, so that a gap is predicted in one step.
    struct track : target {
        std::int64_t frame;
        radio_time time;
        std::bitset<max_window> detections = 1; //!< Bit n is for n frames earlier.
        double scatter = 1;
        std::int32_t id = 0; //!< 0 until it is confirmed.
    };

    struct pairing {
        bool is_tentative;
        double cost;
        std::size_t track, target;
        track_state corrected;
        double scatter;

        bool operator<(const pairing& other) const
        {
            return std::tie(is_tentative, cost) <
                   std::tie(other.is_tentative, other.cost);
        }
    };

    void receive(const pmt::pmt_t& message) override
    {
        const target_frame frame = frame_in(message);
        const std::lock_guard lock(d_mutex);
        if (frame.number <= d_frame || frame.time - d_time < 0)
            d_tracks.clear(); // The stream has restarted.
        d_frame = frame.number;
        d_time = frame.time;

        drop_ended(d_frame - 1); // During lost frames.
        assign(frame);
        drop_ended(d_frame);
        for (track& each : d_tracks)
            if (!each.id && is_confirmed(each)) {
                each.id = d_last_id = d_last_id % INT_MAX + 1;
                each.scatter = first_scatter;
                each.state.p(range, range) *= first_scatter;
            }
        message_port_pub(d_port, report(message, frame.has_angles));
    }

    bool is_confirmed(const track& each) const
    {
        const auto recent = each.detections << (max_window - d_window);
        return static_cast<int>(recent.count()) >= d_needed;
    }

    // A tentative track ends once its detections can no longer count towards confirming.
    void drop_ended(std::int64_t frame)
    {
        const auto has_ended = [&](const track& each) {
            return frame - each.frame > (each.id ? d_drop_after : d_window - d_needed);
        };
        d_tracks.erase(std::remove_if(d_tracks.begin(), d_tracks.end(), has_ended),
                       d_tracks.end());
    }

    // The likeliest pairs go first, and confirmed tracks before the others. Each target
    // that is left over starts a track.
    void assign(const target_frame& frame)
    {
        std::vector<pairing> pairs;
        for (std::size_t index = 0; index < d_tracks.size(); ++index)
            add_candidates(index, frame, pairs);
        std::sort(pairs.begin(), pairs.end());

        std::vector<bool> is_taken(frame.targets.size());
        for (const pairing& pair : pairs) {
            track& old = d_tracks[pair.track];
            if (old.frame == d_frame || is_taken[pair.target])
                continue;
            is_taken[pair.target] = true;
            const auto detections = (old.detections << (d_frame - old.frame)).set(0);
            old = { frame.targets[pair.target],
                    d_frame,
                    d_time,
                    detections,
                    pair.scatter,
                    old.id };
            old.state = pair.corrected;
        }
        for (std::size_t index = 0; index < is_taken.size(); ++index)
            if (!is_taken[index])
                d_tracks.push_back({ frame.targets[index], d_frame, d_time });
    }

    void add_candidates(std::size_t index,
                        const target_frame& frame,
                        std::vector<pairing>& pairs) const
    {
        if (frame.targets.empty())
            return;
        const track& own = d_tracks[index];
        const double seconds = d_time - own.time, span = frame.velocity_span;
        track_state expected = own.state.predicted(seconds, d_acceleration / 2);
        expected.p(range, range) += std::pow(range_wander * frame.range_step, 2);

        // The gate is an ellipse, cut off where the acceleration would be too great.
        const track_state& errors = frame.targets.front().state;
        const double range_reach = gate * std::sqrt(expected.p(range, range) +
                                                    own.scatter * errors.p(range, range));
        const double velocity_reach =
            d_acceleration * seconds + gate * std::sqrt(own.state.p(velocity, velocity) +
                                                        errors.p(velocity, velocity));

        const std::size_t first = pairs.size();
        const auto begin = frame.targets.begin(), end = frame.targets.end();
        const auto is_short = [&](const target& each) {
            return each.state.x[range] < expected.x[range] - range_reach;
        };
        for (auto each = std::partition_point(begin, end, is_short);
             each != end && each->state.x[range] <= expected.x[range] + range_reach;
             ++each) {
            track_state measured = each->state;
            measured.p(range, range) *= own.scatter;
            if (span > 0) // The alias nearest to the track.
                measured.x[velocity] +=
                    span *
                    std::rint((expected.x[velocity] - measured.x[velocity]) / span);
            const Eigen::Vector2d residual = measured.x - expected.x;
            const Eigen::Matrix2d spread = measured.p + expected.p;
            const double distance = residual.dot(spread.inverse() * residual);
            const double surprise = std::pow(residual[range], 2) / spread(range, range);
            if (std::abs(residual[velocity]) <= velocity_reach &&
                spread.determinant() > 0 && distance <= gate * gate)
                pairs.push_back(
                    { own.id == 0,
                      distance + std::log(spread.determinant()),
                      index,
                      static_cast<std::size_t>(each - begin),
                      expected.corrected(measured),
                      std::max(own.scatter * (1 + scatter_rate * (surprise - 1)), 1.0) });
        }
        if (pairs.size() > first + max_candidates) {
            const auto added = pairs.begin() + static_cast<std::ptrdiff_t>(first);
            std::nth_element(added, added + max_candidates, pairs.end());
            pairs.resize(first + max_candidates);
        }
    }

    pmt::pmt_t report(const pmt::pmt_t& targets, bool has_angles) const
    {
        std::vector<std::int32_t> ids, misses;
        std::vector<double> ranges, velocities;
        std::vector<float> snrs, angles;
        for (const track& each : d_tracks) {
            if (!each.id)
                continue;
            ids.push_back(each.id);
            ranges.push_back(each.state.predicted(d_time - each.time, 0).x[range]);
            velocities.push_back(each.state.x[velocity]);
            snrs.push_back(each.snr_db);
            misses.push_back(static_cast<std::int32_t>(d_frame - each.frame));
            angles.push_back(each.angle_deg);
        }
        pmt::pmt_t tracks = pmt::make_dict();
        copy_fields(tracks, targets, { "frame", "rx_time", "sample_span" });
        set_field(tracks, "id", to_pmt(ids));
        set_field(tracks, "range", to_pmt(ranges));
        set_field(tracks, "velocity", to_pmt(velocities));
        set_field(tracks, "snr_db", to_pmt(snrs));
        set_field(tracks, "missed", to_pmt(misses));
        if (has_angles)
            set_field(tracks, "angle_deg", to_pmt(angles));
        return tracks;
    }

    const pmt::pmt_t d_port = pmt::intern("tracks");
    const int d_window, d_needed, d_drop_after;
    const double d_acceleration;

    std::mutex d_mutex;
    std::vector<track> d_tracks; //!< The oldest first.
    std::int64_t d_frame = 0;
    radio_time d_time;
    std::int32_t d_last_id = 0;
};

} // namespace

tracker::sptr
tracker::make(std::pair<int, int> confirm, int drop_after, double max_acceleration)
{
    return gnuradio::make_block_sptr<tracker_impl>(confirm, drop_after, max_acceleration);
}

} // namespace gr::gpudsp
