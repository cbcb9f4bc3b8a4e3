#include "cli/probe_file/glsl.h"

#include "engine/base/file.h"
#include "engine/spirv/module.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool compile_glsl(const char *path, const char *text, uint32_t minor, struct text *code,
                  struct reporter *reporter)
{
    int source = memfd_create("source", MFD_CLOEXEC), messages = memfd_create("messages", MFD_CLOEXEC),
        module = memfd_create("module", 0);
    char output[32], version[32];
    snprintf(output, sizeof(output), "/dev/fd/%d", module);
    snprintf(version, sizeof(version), "spirv1.%u", minor ? minor : 3);
    char *command[] = {"glslangValidator", "--stdin", "-S", "comp", "-V",
                       "--target-env",     version,   "-o", output, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, source, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDOUT_FILENO);

    pid_t pid;
    int status = -1, error = write_descriptor(source, text, strlen(text));
    lseek(source, 0, SEEK_SET);
    signal(SIGCHLD, SIG_DFL);
    error = error ? error : posix_spawnp(&pid, command[0], &actions, NULL, command, environ);
    if (!error)
        waitpid(pid, &status, 0);
    AUTO_TEXT struct text said = {0};
    lseek(messages, 0, SEEK_SET);
    read_descriptor(messages, DATA_FILE_LIMIT, &said);
    const char *first = strstr(text_string(&said), "ERROR: ");
    bool is_done = status == 0 && read_descriptor(module, SPV_SIZE_LIMIT, code) == 0;
    if (error)
        report(reporter, path, 1, "GLSL needs glslangValidator (package glslang-tools): %s", strerror(error));
    else if (!is_done)
        report(reporter, path, 1, "the shader does not compile: %.*s", first ? (int)strcspn(first, "\n") : 0,
               first ? first : "");
    posix_spawn_file_actions_destroy(&actions);
    close(source);
    close(messages);
    close(module);
    return is_done;
}
