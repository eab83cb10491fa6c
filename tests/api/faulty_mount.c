#include "api/faulty_mount.h"

#define FUSE_USE_VERSION 31
#include <fuse.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/process.h"

static faulty_mount *shared;
static rs_bytes served;
static pid_t tester;

static bool starts_with(const char *path, const char *start)
{
    return strncmp(path, start, strlen(start)) == 0;
}

static int get_facts(const char *path, struct stat *facts, struct fuse_file_info *file)
{
    (void)file;
    bool is_folder = strcmp(path, "/") == 0 || strcmp(path, "/slow") == 0;
    shared->lookup_count += starts_with(path, "/slow/");
    *facts = (struct stat){.st_mode = is_folder ? S_IFDIR | 0500 : S_IFREG | 0400,
                           .st_nlink = 1,
                           .st_size = (off_t)served.size};
    return 0;
}

static int list(const char *path, void *buffer, fuse_fill_dir_t fill, off_t offset,
                struct fuse_file_info *file, enum fuse_readdir_flags flags)
{
    (void)file, (void)flags;
    char name[32];
    for (bool has_room = strcmp(path, "/slow") == 0; has_room;) {
        snprintf(name, sizeof name, "%lld", (long long)++offset);
        has_room = fill(buffer, name, NULL, offset, 0) == 0;
    }
    return 0;
}

static int open_file(const char *path, struct fuse_file_info *file)
{
    /* Past the page cache, counts and errors reach the reader as they are. */
    file->direct_io = strcmp(path, "/stuck-cached") != 0;
    return 0;
}

static int fault_of(const char *path, off_t offset)
{
    static atomic_uint read_count;
    if (strcmp(path, "/flaky") == 0) {
        static const int turns[] = {EINTR, EAGAIN, 0};
        return turns[read_count++ % RS_COUNT_OF(turns)];
    }
    if (offset < FAULT_OFFSET) {
        return 0;
    }
    if (starts_with(path, "/stuck")) {
        shared->stuck_count++;
        for (int ms = 0; !shared->is_gate_open && getppid() == tester && ms < 2 * PATIENCE_MS;
             ms++) {
            nap_ms(1);
        }
        shared->stuck_count--;
    }
    return strcmp(path, "/broken") == 0 ? EIO : strcmp(path, "/busy") == 0 ? EAGAIN : 0;
}

static int read_file(const char *path, char *buffer, size_t size, off_t offset,
                     struct fuse_file_info *file)
{
    (void)file;
    int os_errno = fault_of(path, offset);
    size_t start = rs_min((size_t)offset, served.size);
    size = rs_min(size, served.size - start);
    if (strcmp(path, "/short") == 0) {
        size = rs_min(size, start < 8 ? 1 : 1 + start * 31 % 3001);
    }
    memcpy(buffer, served.data + start, size);
    shared->fault_count += os_errno != 0;
    return os_errno != 0 ? -os_errno : (int)size;
}

static void *announce(struct fuse_conn_info *connection, struct fuse_config *config)
{
    (void)connection, (void)config;
    shared->is_mounted = true;
    return NULL;
}

static void serve(const char *folder)
{
    static const struct fuse_operations operations = {.getattr = get_facts,
                                                      .readdir = list,
                                                      .open = open_file,
                                                      .read = read_file,
                                                      .init = announce};
    /* libfuse unmounts on SIGTERM. After SIGKILL, auto_unmount has fusermount3 do it. */
    char *arguments[] = {"faulty", "-f", "-o", "ro,auto_unmount,max_threads=64,max_idle_threads=64",
                         (char *)folder};
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(fuse_main((int)RS_COUNT_OF(arguments), arguments, &operations, NULL));
}

faulty_mount *mount_faulty(const char *folder, rs_bytes content)
{
    served = content;
    tester = getpid();
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(shared != MAP_FAILED && mkdir(folder, 0700) == 0);
    pid_t server = fork();
    require(server >= 0);
    if (server == 0) {
        serve(folder);
    }
    shared->server = server;
    AWAIT(shared->is_mounted || waitpid(server, NULL, WNOHANG) == server);
    return shared->is_mounted ? shared : NULL;
}

void unmount_faulty(faulty_mount *mount)
{
    mount->is_gate_open = true;
    kill(mount->server, SIGTERM);
    waitpid(mount->server, NULL, 0);
}
