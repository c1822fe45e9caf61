// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"
#include "io/sample_format.h"
#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <clocale>
#include <cstring>
#include <filesystem>

namespace gr::gpudsp::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = 1 << 16, max_metadata_bytes = 1 << 30;

//! Goes through an archive's members once.
struct archive_reader {
    explicit archive_reader(const std::string& path) : file(new input_file(path))
    {
        file->require_disk();
        archive_read_support_filter_all(get());
        archive_read_support_format_tar(get());
        archive_read_support_format_zip(get());
        check(archive_read_open_filename(get(), path.c_str(), block_bytes));
    }

    archive* get() const { return handle.get(); }

    la_ssize_t check(la_ssize_t result) const
    {
        const char* cause = archive_error_string(get());
        if (result < 0)
            file->fail(std::string("the archive cannot be read: ") +
                       (cause ? cause : "it is damaged"));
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

    std::unique_ptr<input_file> file;
    std::unique_ptr<archive, int (*)(archive*)> handle{ archive_read_new(),
                                                        archive_read_free };
    archive_entry* entry = nullptr;
    fs::path name;
};

std::unique_ptr<input_file> unpack(const archive_reader& reader)
{
    std::string copy = fs::temp_directory_path() / "gpudsp.XXXXXX";
    const int descriptor = mkstemp(copy.data());
    if (descriptor < 0)
        reader.file->fail("it cannot be unpacked to " + copy + ": " + strerror(errno));
    auto file = std::make_unique<input_file>(reader.file->name(), descriptor);
    unlink(copy.c_str());
    const int status = archive_read_data_into_fd(reader.get(), descriptor);
    if (status < 0 && archive_errno(reader.get()) == ENOSPC)
        file->fail("there is no room to unpack it to " + copy + "; set TMPDIR");
    reader.check(status);
    const off_t size = lseek(descriptor, 0, SEEK_CUR);
    reader.check(ftruncate(descriptor, size)); // It may end in a hole.
    file->narrow(0, size);
    return file;
}

} // namespace

bool is_sigmf_archive(const std::string& path)
{
    const std::string extension = extension_of(path);
    for (const char* packing : { ".gz", ".xz", ".bz2", ".zst", ".zip", ".tar" })
        if (extension == packing)
            return is_sigmf_archive(fs::path(path).stem());
    return extension == ".sigmf";
}

std::pair<std::string, std::string> archived_metadata(const std::string& path)
{
    std::string name, text, block(block_bytes, '\0');
    archive_reader reader(path);
    while (reader.next()) {
        // macOS keeps a file's attributes in "._NAME".
        if (extension_of(reader.name) != ".sigmf-meta" ||
            reader.name.filename().string().rfind("._", 0) == 0)
            continue;
        if (!name.empty())
            reader.file->fail("it holds several recordings, such as " + name + " and " +
                              reader.name.string() +
                              "; unpack it with tar, and name one");
        name = reader.name;
        while (const auto got = reader.check(
                   archive_read_data(reader.get(), block.data(), block.size())))
            if (text.append(block, 0, got).size() > max_metadata_bytes)
                reader.file->fail("its metadata is larger than 1 GiB");
    }
    if (name.empty())
        reader.file->fail("it holds no .sigmf-meta file");
    return { name, text };
}

std::unique_ptr<input_file> open_archived(const std::string& path,
                                          const std::string& member)
{
    archive_reader reader(path);
    while (reader.next()) {
        if (reader.name.lexically_normal() != fs::path(member).lexically_normal() ||
            archive_entry_filetype(reader.entry) != AE_IFREG)
            continue;
        if (archive_filter_code(reader.get(), 0) != ARCHIVE_FILTER_NONE ||
            archive_format(reader.get()) == ARCHIVE_FORMAT_ZIP ||
            archive_entry_sparse_count(reader.entry) > 0)
            return unpack(reader);
        reader.file->narrow(archive_filter_bytes(reader.get(), 0),
                            archive_entry_size(reader.entry));
        return std::move(reader.file);
    }
    reader.file->fail("its samples are missing: it holds no file " + member);
}

} // namespace gr::gpudsp::io
