// SPDX-License-Identifier: GPL-3.0-or-later

#include "options.h"
#include "arguments.h"
#include <limits>

namespace gr::gpudsp::apps {
namespace {

constexpr int max_count = std::numeric_limits<int>::max();
constexpr int max_cells_per_side = 1 << 16;

//! "R,C", or "N" for both.
std::pair<std::string, std::string> per_axis(const std::string& text)
{
    const std::size_t comma = text.find(',');
    if (comma == std::string::npos)
        return { text, text };
    return { text.substr(0, comma), text.substr(comma + 1) };
}

cfar_span
to_span(const std::string& train, const std::string& guard, const std::string& edge)
{
    return { to_count("--train", train, 0, max_cells_per_side),
             to_count("--guard", guard, 0, max_cells_per_side),
             static_cast<cfar_edge>(
                 to_choice("--edge", edge, { "shrink", "wrap", "clamp" })) };
}

io::matrix_shape to_shape(const std::string& text)
{
    const std::size_t cross = text.find_first_of("xX,");
    require(cross != std::string::npos,
            "--shape",
            '"' + text + '"',
            "be ROWSxCOLS, such as 128x256");
    const auto length = [](const std::string& part) {
        return static_cast<std::size_t>(
            to_count("--shape", part, 1, io::max_matrix_cells));
    };
    const io::matrix_shape shape{ length(text.substr(0, cross)),
                                  length(text.substr(cross + 1)) };
    require(shape.cells() <= io::max_matrix_cells,
            "--shape",
            text,
            "hold at most 2^28 cells");
    return shape;
}

cfar_rule rule_of(const command& call)
{
    cfar_rule rule;
    rule.method = static_cast<cfar_method>(
        to_choice("--method", call.text("method", "ca"), { "ca", "go", "so", "os" }));
    if (call.has("pfa"))
        rule.pfa = to_number("--pfa", call.text("pfa"));
    if (call.has("factor"))
        rule.factor = to_number("--factor", call.text("factor"));
    if (call.has("rank"))
        rule.rank = to_count("--rank", call.text("rank"), 0, max_count);
    if (call.has("looks"))
        rule.looks = to_count("--looks", call.text("looks"), 1, max_count);

    if (rule.factor > 0 && (call.has("pfa") || call.has("looks")))
        call.warn("--pfa and --looks have no effect beside --factor");
    if (rule.rank > 0 && rule.method != cfar_method::os)
        call.warn("--rank has no effect without --method os");
    return rule;
}

} // namespace

void declare_cfar_options(command& call)
{
    call.operand("IN")
        .option("train",
                "N|R,C",
                "training cells on each side; R,C gives them from row "
                "to row and from column to column")
        .option("guard", "N|R,C", "cells on each side between a cell and those")
        .option("window", "box|cross", "the training cells' shape (box)")
        .option("method",
                "ca|go|so|os",
                "the noise is their mean, the greatest or "
                "smallest mean of a group, or a rank (ca)")
        .option("pfa", "P", "the share of noise cells to be detected (1e-6)")
        .option("factor", "K", "detect from K times the noise on, instead of by --pfa")
        .option("rank", "N", "for os, from 1 (three quarters of the cells)")
        .option("looks", "N", "powers that were summed or averaged in each cell (1)")
        .option("edge", "E|R,C", "at the border: shrink, wrap or clamp (shrink)")
        .flag("db", "the input is in dB; the output's powers are still linear")
        .flag("peaks", "list only cells that are the greatest of their 3 x 3")
        .option("columns", "LIST", "of text, by name or from 1, such as power, 2 or 2-")
        .option("shape", "ROWSxCOLS", "one frame of raw samples")
        .option("format", "TYPE", "of raw samples, such as cf32 (by extension, else f32)")
        .option("device", "NAME", "cpu, cuda, cuda:N, or whichever is faster (auto)");
}

cfar_options read_cfar_options(const command& call)
{
    for (const std::string name : { "train", "guard" })
        if (!call.has(name))
            throw std::invalid_argument("--" + name + " is missing");

    cfar_options options;
    options.path = call.text("IN");
    options.hints.columns = call.text("columns");
    if (call.has("shape"))
        options.hints.shape = to_shape(call.text("shape"));
    if (call.has("format"))
        options.hints.format =
            io::sample_format::of_flag("--format", call.text("format"));

    const auto train = per_axis(call.text("train")), guard = per_axis(call.text("guard"));
    const auto edge = per_axis(call.text("edge", "shrink"));
    options.settings.row_span = to_span(train.first, guard.first, edge.first);
    options.settings.col_span = to_span(train.second, guard.second, edge.second);
    options.settings.window = static_cast<cfar_window>(
        to_choice("--window", call.text("window", "box"), { "box", "cross" }));
    options.settings.rule = rule_of(call);

    options.device = call.text("device", "auto");
    options.is_device_open = leaves_device_open(call);
    options.is_db = call.has("db");
    options.peaks_only = call.has("peaks");
    return options;
}

} // namespace gr::gpudsp::apps
