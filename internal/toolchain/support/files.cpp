// The parts of the C++ library that are missing where it is built without files.
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

template class std::basic_filebuf<char>;
template class std::basic_ifstream<char>;
template class std::basic_ofstream<char>;

// The everyday operations of <filesystem>. The rest are missing when the program is linked.
_LIBCPP_BEGIN_NAMESPACE_FILESYSTEM

static bool succeeds(bool done, const char* operation, const path& name, error_code* error) {
    const error_code cause(done ? 0 : errno, generic_category());
    if (error) *error = cause;
    if (!done && !error) __libcpp_verbose_abort("filesystem_error was thrown in -fno-exceptions mode with message \"%s %s: %s\"", operation, name.c_str(), strerror(errno));
    return done;
}

file_status __status(const path& name, error_code* error) {
    struct stat info;
    const bool found = stat(name.c_str(), &info) == 0, absent = !found && (errno == ENOENT || errno == ENOTDIR);
    if (!absent || error) succeeds(found, "status", name, error);
    if (!found) return file_status(absent ? file_type::not_found : file_type::none);
    return file_status(S_ISDIR(info.st_mode) ? file_type::directory : S_ISREG(info.st_mode) ? file_type::regular : file_type::unknown);
}

uintmax_t __file_size(const path& name, error_code* error) {
    struct stat info;
    return succeeds(stat(name.c_str(), &info) == 0, "file_size", name, error) ? info.st_size : -1;
}

bool __create_directory(const path& name, error_code* error) {
    error_code ignored;
    if (is_directory(__status(name, &ignored))) return !succeeds(true, "", name, error);
    return succeeds(mkdir(name.c_str(), 0777) == 0, "create_directory", name, error);
}

bool __create_directories(const path& name, error_code* error) {
    error_code ignored;
    const path parent = name.parent_path();
    const bool made_parent = !parent.empty() && parent != name && __create_directories(parent, &ignored);
    return __create_directory(name, error) || made_parent;
}

bool __remove(const path& name, error_code* error) {
    const bool removed = ::remove(name.c_str()) == 0;
    succeeds(removed || errno == ENOENT, "remove", name, error);
    return removed;
}

path __current_path(error_code* error) {
    char name[4096] = "";
    succeeds(getcwd(name, sizeof name), "current_path", "", error);
    return name;
}

path __absolute(const path& name, error_code* error) { return __current_path(error) / name; }

_LIBCPP_END_NAMESPACE_FILESYSTEM
