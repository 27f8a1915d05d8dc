"""Locks a worker down before any student code runs, and says what this system cannot lock."""

from __future__ import annotations

import ctypes
import errno
import os
import signal
import socket
import stat
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

FILES = "files: a submission can read and change whatever you can, solutions and gradebook included"
METADATA = "file attributes: a submission can change permissions and times, and truncate files"
NETWORK = "network: a submission can open connections"
PROCESSES = "processes: a submission can start programs, and signal yours"
MEMORY = "memory: a submission is stopped only after it has passed its limit"
SHARED_FILES = "files: a submission can read and change what any user of this machine can"
OPEN_TO_CHEATING = (FILES, METADATA)
"""With either of these, a submission could read the seed or spoil the marks."""
EVERYTHING = [FILES, METADATA, NETWORK, PROCESSES, MEMORY]

# Landlock decides which paths these may touch. Everything else fails, even for root: sockets, new
# processes, signals to others, chmod, truncate by name, ptrace, IPC, and raising a limit.
_ALLOWED = """
    read write readv writev pread64 pwrite64 close close_range lseek dup dup2 dup3 pipe pipe2
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents64
    readlink readlinkat getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat rename
    renameat renameat2 ftruncate fsync fdatasync fadvise64 sendfile
    mmap munmap mremap mprotect madvise brk msync mbind get_mempolicy membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait rt_sigsuspend sigaltstack pause
    alarm getitimer setitimer restart_syscall
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep getrusage
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    getpid gettid getppid getuid geteuid getgid getegid getgroups getrlimit uname sysinfo
    getrandom exit exit_group
""".split()  # noqa: SIM905

_NOBODY = 65534
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG = 1
_SAFE_FCNTLS = (0, 1, 2, 3, 5, 1030)  # duplicate, get and set close-on-exec, get flags or a lock
_LOCKS = (6, 7)  # granted without being taken, as nobody shares the scratch folder
_SAFE_IOCTLS = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)  # isatty, size, blocking, close-on-exec


def outside_signals() -> list[int]:
    """A worker cannot send itself these, so a death by one is not the student's doing."""
    names = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGSTOP")
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


def prepare() -> None:
    """Load the guards' libraries while the whole disk can still be read."""
    if sys.platform != "linux":
        return
    with suppress(Exception):
        import pyseccomp  # noqa: F401
    with suppress(Exception):
        from py_landlock import get_abi_version, prctl

        get_abi_version()
        prctl.set_no_new_privs()


def confine(
    scratch: Path, readable: Sequence[str], memory_mb: float, disk_mb: float, drop_root: bool
) -> list[str]:
    """Apply every guard that this system has, and return what is left open.

    With `drop_root`, a root worker that Landlock cannot confine becomes the user nobody.
    """
    with suppress(OSError):  # if memory runs out, the kernel picks this process
        if sys.platform == "linux":
            Path("/proc/self/oom_score_adj").write_text("1000")
    unprotected = [] if _applied(_limit_resources, memory_mb, disk_mb) else [MEMORY]
    if not _applied(_limit_paths, scratch, readable):
        unprotected.append(SHARED_FILES if drop_root and _applied(_drop_root, scratch) else FILES)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, 9)  # a change of user would have cleared it
    return unprotected + ([] if _applied(_limit_system_calls) else [METADATA, NETWORK, PROCESSES])


def _applied(guard: Callable[..., None], *args: object) -> bool:
    try:
        guard(*args)
    except Exception:  # each library and each system has its own way to say "not here"
        return False
    return True


def _drop_root(scratch: Path) -> None:
    scratch.parent.chmod(0o711)
    os.chown(scratch, _NOBODY, _NOBODY)
    os.setgroups([])
    os.setgid(_NOBODY)
    os.setuid(_NOBODY)


def _limit_resources(memory_mb: float, disk_mb: float) -> None:
    import resource

    for limit, most in [
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_NOFILE, 64),
        (resource.RLIMIT_FSIZE, int(disk_mb * 2**20)),
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + int(memory_mb * 2**20)),
    ]:
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (most, most) if hard < 0 or most < hard else (hard, hard))
    if sys.platform != "linux":
        raise OSError("Only Linux enforces a limit on address space.")


def _limit_paths(scratch: Path, readable: Sequence[str]) -> None:
    """An entry of `readable` that ends in a separator may be listed, but its files not read."""
    # The library's builder resolves each path again, which for hundreds costs more than a check.
    import py_landlock as ll
    from py_landlock import abi, prctl

    version, fs = abi.ABIVersion(ll.get_abi_version()), ll.AccessFs
    handled = abi.get_supported_fs(version)
    network, scope = abi.get_supported_net(version), abi.get_supported_scope(version)
    rules = ll.create_ruleset(
        ll.RulesetAttr(handled_access_fs=handled, handled_access_net=network, scoped=scope)
    )

    def allow(path: str, on_file: int, on_folder: int) -> None:
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:  # absent, or closed to this user already
            return
        access = on_folder if stat.S_ISDIR(os.fstat(opened).st_mode) else on_file
        ll.add_rule(rules, ll.PathBeneathAttr(allowed_access=access, parent_fd=opened))
        os.close(opened)

    read, listing = int(fs.READ_FILE), int(fs.READ_DIR)
    for path in readable:
        allow(path, read, listing if path.endswith(os.sep) else listing | read)
    writing = (fs.READ_FILE | fs.WRITE_FILE | fs.TRUNCATE) & handled
    making = fs.MAKE_REG | fs.MAKE_DIR | fs.REMOVE_FILE | fs.REMOVE_DIR | (fs.REFER & handled)
    allow(os.devnull, writing, 0)
    allow(str(scratch), 0, writing | making | listing)
    prctl.set_no_new_privs()
    ll.restrict_self(rules, None)
    os.close(rules)


def _limit_system_calls() -> None:
    import pyseccomp as sc

    rules = sc.SyscallFilter(sc.ERRNO(errno.EPERM))
    me = os.getpid()
    allowed = [(name, ()) for name in _ALLOWED] + [
        ("clone", (sc.Arg(0, sc.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD),)),
        *(
            (name, (sc.Arg(0, sc.EQ, me), sc.Arg(place, sc.EQ, number)))
            for name, place in (("kill", 1), ("tgkill", 2))
            for number in set(range(34)) - set(outside_signals())
        ),
        ("prlimit64", (sc.Arg(0, sc.EQ, 0), sc.Arg(2, sc.EQ, 0))),
        ("socketpair", (sc.Arg(1, sc.MASKED_EQ, 0xF, socket.SOCK_STREAM),)),  # asyncio needs one
        *(("fcntl", (sc.Arg(1, sc.EQ, command),)) for command in _SAFE_FCNTLS),
        *(("ioctl", (sc.Arg(1, sc.EQ, request),)) for request in _SAFE_IOCTLS),
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        *(
            (name, (sc.Arg(flags, sc.MASKED_EQ, mask, value),))
            for name, flags in (("open", 1), ("openat", 2))
            for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, 1), (os.O_ACCMODE, 2))
        ),
    ]
    answers = [(sc.ALLOW, name, conditions) for name, conditions in allowed] + [
        (sc.ERRNO(errno.ENOSYS), "clone3", ()),  # libc then uses clone, whose flags can be seen
        (sc.ERRNO(0), "flock", ()),
        *((sc.ERRNO(0), "fcntl", (sc.Arg(1, sc.EQ, command),)) for command in _LOCKS),
        *((sc.ERRNO(errno.ENOTSUP), name, ()) for name in ("listxattr", "llistxattr")),
    ]
    for answer, name, conditions in answers:
        with suppress(OSError):  # a call that this libseccomp does not know stays refused
            rules.add_rule(answer, name, *conditions)
    rules.load()
