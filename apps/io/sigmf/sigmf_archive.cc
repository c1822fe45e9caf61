// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"
#include <archive.h>
#include <archive_entry.h>
#include <boost/regex.hpp>
#include <clocale>
#include <filesystem>

namespace gr::gpudsp::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = 1 << 16, max_metadata_bytes = 1 << 30;

//! Goes through an archive's members once.
struct archive_reader {
    explicit archive_reader(const input_file& source) : file(source)
    {
        file.require_disk();
        archive_read_support_filter_all(get());
        archive_read_support_format_tar(get());
        archive_read_support_format_zip(get());
        check(archive_read_open_filename(get(), file.name().c_str(), block_bytes));
    }

    archive* get() const { return handle.get(); }

    la_ssize_t check(la_ssize_t result) const
    {
        const char* cause = archive_error_string(get());
        if (result < 0)
            file.fail("the archive cannot be read: {}", cause ? cause : "it is damaged");
        return result;
    }

    //! Moves to the next member, if there is one.
    bool next()
    {
        // libarchive drops a ZIP member's name, and warns, if the locale cannot spell it.
        static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        const locale_t before = uselocale(utf8);
        const int status = archive_read_next_header(get(), &entry);
        const bool has_entry = status == ARCHIVE_OK || status == ARCHIVE_WARN;
        const char* text = has_entry ? archive_entry_pathname(entry) : nullptr;
        uselocale(before);
        name = text ? text : "";
        return has_entry || check(status) != ARCHIVE_EOF;
    }

    const input_file& file;
    std::unique_ptr<archive, int (*)(archive*)> handle{ archive_read_new(),
                                                        archive_read_free };
    archive_entry* entry = nullptr;
    fs::path name;
};

//! Puts a copy of the member behind the file's descriptor. Returns its size.
std::uint64_t unpack(const archive_reader& reader)
{
    const input_file& file = reader.file;
    std::string copy = fs::temp_directory_path() / "gpudsp.XXXXXX";
    const int created = mkstemp(copy.data());
    if (created < 0)
        file.fail("it cannot be unpacked to {}: {}", copy, std::strerror(errno));
    unlink(copy.c_str());
    const int descriptor = file.check(dup2(created, file.descriptor()));
    close(created);
    const int status = archive_read_data_into_fd(reader.get(), descriptor);
    if (status < 0 && archive_errno(reader.get()) == ENOSPC)
        file.fail("there is no room to unpack it to {}; set TMPDIR", copy);
    reader.check(status);
    const off_t size = lseek(descriptor, 0, SEEK_CUR);
    file.check(ftruncate(descriptor, size)); // It may end in a hole.
    return size;
}

} // namespace

bool is_sigmf_archive(const std::string& path)
{
    static const boost::regex name(R"((?i).*[^/]\.sigmf(\.(gz|xz|bz2|zst|zip|tar))*)");
    return boost::regex_match(path, name);
}

std::pair<std::string, std::string> archived_metadata(const input_file& file)
{
    std::string name, text, block(block_bytes, '\0');
    archive_reader reader(file);
    while (reader.next()) {
        // macOS keeps a file's attributes in "._NAME".
        if (extension_of(reader.name) != ".sigmf-meta" ||
            reader.name.filename().string().rfind("._", 0) == 0)
            continue;
        if (!name.empty())
            file.fail("it holds several recordings, such as {} and {}; unpack it with "
                      "tar, and name one",
                      name,
                      reader.name.string());
        name = reader.name;
        while (const auto got = reader.check(
                   archive_read_data(reader.get(), block.data(), block.size())))
            if (text.append(block, 0, got).size() > max_metadata_bytes)
                file.fail("its metadata is larger than 1 GiB");
    }
    if (name.empty())
        file.fail("it holds no .sigmf-meta file");
    return { name, text };
}

void narrow_to_member(input_file& file, const std::string& member)
{
    archive_reader reader(file);
    while (reader.next()) {
        if (reader.name.lexically_normal() != fs::path(member).lexically_normal() ||
            archive_entry_filetype(reader.entry) != AE_IFREG)
            continue;
        if (archive_filter_code(reader.get(), 0) != ARCHIVE_FILTER_NONE ||
            archive_format(reader.get()) == ARCHIVE_FORMAT_ZIP ||
            archive_entry_sparse_count(reader.entry) > 0)
            return file.narrow({ 0, unpack(reader) });
        const std::uint64_t bytes = archive_entry_size(reader.entry);
        const std::uint64_t first = archive_filter_bytes(reader.get(), 0);
        return file.narrow({ first, bytes });
    }
    file.fail("its samples are missing: it holds no file {}", member);
}

} // namespace gr::gpudsp::io
