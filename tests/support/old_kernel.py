"""Runs a command on what seems a kernel without Landlock: `python old_kernel.py COMMAND...`."""

import errno
import os
import sys

import pyseccomp

if __name__ == "__main__":
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)  # landlock_create_ruleset, on every CPU
    rules.load()
    os.execvp(sys.argv[1], sys.argv[1:])
