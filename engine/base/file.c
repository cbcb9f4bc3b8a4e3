#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 16 * 1024
};

int read_descriptor(int descriptor, size_t limit, struct text *content)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && (unsigned long long)status.st_size > limit)
        return EFBIG;

    for (size_t start = content->length; content->length - start <= limit;) {
        size_t before = content->length;
        char *space = text_extend(content, READ_SIZE);
        if (!space)
            return ENOMEM;
        ssize_t got = read(descriptor, space, READ_SIZE);
        text_truncate(content, before + (got > 0 ? (size_t)got : 0));
        if (got == 0)
            return 0;
        if (got < 0 && errno != EINTR)
            return errno;
    }
    return EFBIG;
}

int read_file(const char *path, size_t limit, struct text *content)
{
    /* O_NONBLOCK for the open alone: a named pipe with no writer must not hang the program. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return errno;
    fcntl(descriptor, F_SETFL, 0);
    int error = read_descriptor(descriptor, limit, content);
    close(descriptor);
    return error;
}

int write_descriptor(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(descriptor, (const char *)data + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return errno;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return 0;
}

static int write_and_close(int descriptor, const void *data, size_t size)
{
    int error = write_descriptor(descriptor, data, size);
    return close(descriptor) != 0 && !error ? errno : error;
}

int put_file(const char *path, const void *data, size_t size)
{
    struct stat old;
    bool exists = lstat(path, &old) == 0 && S_ISREG(old.st_mode);

    /* Unlike mkstemp, this gives a new file the mode that the umask asks for. */
    AUTO_TEXT struct text temporary = {0};
    int descriptor = -1;
    for (unsigned attempt = 0; descriptor < 0; attempt++) {
        text_truncate(&temporary, 0);
        text_printf(&temporary, "%s.%ld-%u.tmp", path, (long)getpid(), attempt);
        if (temporary.failed)
            return ENOMEM;
        descriptor = open(temporary.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno != EEXIST)
            return errno;
    }
    if (exists)
        fchmod(descriptor, old.st_mode & 0777);

    int error = write_and_close(descriptor, data, size);
    if (!error && rename(temporary.data, path) != 0)
        error = errno;
    if (error)
        unlink(temporary.data);
    return error;
}

int replace_file(const char *path, const void *data, size_t size)
{
    struct stat old;
    char target[PATH_MAX];
    if (lstat(path, &old) != 0)
        return put_file(path, data, size);
    if (realpath(path, target) && stat(target, &old) == 0 && S_ISREG(old.st_mode))
        return put_file(target, data, size);

    /* A device, a pipe, or a link to a file with no name: a rename would replace /dev/stdout itself. */
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
    return descriptor < 0 ? errno : write_and_close(descriptor, data, size);
}

int make_folders(const char *path)
{
    AUTO_TEXT struct text partial = {0};
    text_printf(&partial, "%s/", path);
    if (partial.failed)
        return ENOMEM;

    for (char *slash = partial.data; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial.data, 0777) != 0 && errno != EEXIST)
            return errno;
        *slash = '/';
    }
    /* The final slash makes this fail on a plain file. */
    return access(partial.data, F_OK) == 0 ? 0 : errno;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void add_folder_of(struct text *folder, const char *path)
{
    size_t length = (size_t)(base_name(path) - path);
    if (length)
        text_add_bytes(folder, path, length > 1 ? length - 1 : 1);
    else
        text_add(folder, ".");
}
