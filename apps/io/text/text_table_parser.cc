// SPDX-License-Identifier: GPL-3.0-or-later

// Tells a table's rows from the titles and column names above them.

#include "io/text/text_heading.h"
#include "io/text/text_rows.h"

namespace gr::gpudsp::io {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_doubtful_titles = 100;

class parser
{
public:
    parser(text_lines& lines, const table_limits& limits, const warning_sink& warn)
        : d_lines(lines), d_warn(warn), d_rows(lines, limits)
    {
    }

    text_table run(const line_claim& claim)
    {
        for (; !d_lines.is_at_end() && !d_rows.has_begun(); d_lines.advance())
            if (claim && claim(d_lines.line()))
                d_heading = {};
            else
                read_line_or_heading();
        if (!d_rows.has_begun())
            fail_for_lack_of_rows();
        for (; !d_lines.is_at_end(); d_lines.advance()) {
            try {
                d_rows.read_line(0);
            } catch (const not_a_row& problem) {
                d_lines.fail(d_lines.number(), problem.what());
            }
        }
        finish();
        return std::move(d_rows.table());
    }

private:
    struct title {
        std::size_t line;
        std::string_view text;
        std::string why_no_row;
    };

    void read_line_or_heading()
    {
        const std::string_view line = d_lines.line();
        if (d_heading.empty())
            d_comment = d_lines.comment();
        if (line.substr(0, 3) == ",0," || line == ",0") { // pandas numbers its columns.
            d_heading = line;
            return;
        }
        try {
            d_rows.read_line(start_of_list(line));
        } catch (const not_a_row& problem) {
            const heading_kind kind = classify_heading(line);
            if (kind == heading_kind::spoilt_row)
                d_lines.fail(d_lines.number(),
                             problem.what() +
                                 std::string(R"(; a title needs "# " before it)"));
            if (kind == heading_kind::words_and_numbers)
                d_doubtful_titles.push_back({ d_lines.number(), line, problem.what() });
            if (d_doubtful_titles.size() > max_doubtful_titles)
                fail_for_lack_of_rows();
            d_rows.forget();
            d_heading = line;
        }
    }

    void finish()
    {
        text_table& table = d_rows.table();
        if (table.values.empty()) {
            d_rows.finish(false, d_warn);
            fail_for_lack_of_rows();
        }
        // As in "CoefData = 10,", whose list goes on below.
        const std::size_t equals = d_heading.find('=');
        const auto first = leading_number(trimmed(d_heading.substr(equals + 1)));
        if (equals != npos && first && d_heading.back() == ',' &&
            table.rows[0].ends_with_comma && table.columns() == 1 &&
            !d_doubtful_titles.empty())
            d_lines.fail(d_doubtful_titles.back().line,
                         excerpt(d_heading) + " may be a title, or begin the list; put # "
                                              "before it, or the list in brackets");
        for (const title& each : d_doubtful_titles)
            warn(each.line, excerpt(each.text) + " is skipped as a title");

        // numpy.savetxt writes its header as a comment.
        const std::vector<std::string> names =
            column_names(d_heading.empty() ? d_comment : d_heading);
        const std::size_t indent = d_rows.indent();
        const bool has_commas = d_heading.find(',') != npos;
        if (names.size() == indent + table.columns())
            table.names.assign(names.begin() + indent, names.end());
        else if (names.size() > indent + table.columns() && has_commas &&
                 table.rows[0].ends_with_comma)
            warn(table.rows[0].line, "the last columns have a name but no values");
        d_rows.finish(has_commas && !table.names.empty(), d_warn);
    }

    [[noreturn]] void fail_for_lack_of_rows() const
    {
        if (d_doubtful_titles.empty())
            d_lines.fail(0, "it holds no numbers");
        d_lines.fail(d_doubtful_titles[0].line, d_doubtful_titles[0].why_no_row);
    }

    void warn(std::size_t number, const std::string& cause) const
    {
        d_warn(d_lines.remark(number, cause));
    }

    text_lines& d_lines;
    const warning_sink& d_warn;
    row_reader d_rows;
    std::string_view d_heading, d_comment; //!< The last of each above the numbers.
    std::vector<title> d_doubtful_titles;
};

} // namespace

text_table read_table(text_lines& lines,
                      const table_limits& limits,
                      const warning_sink& warn,
                      const line_claim& claim)
{
    return parser(lines, limits, warn).run(claim);
}

} // namespace gr::gpudsp::io
