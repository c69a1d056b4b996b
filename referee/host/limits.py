"""The system's limit on open files, which bounds how many bots can be connected at once."""

import resource
from contextlib import suppress

import structlog

logger = structlog.get_logger()


def allow_open_files(wanted: int) -> int:
    """Raise the limit towards `wanted` if it is lower. Returns how many of the `wanted` files may be open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    target = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if target > soft:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (target, hard))
            logger.info("raised the limit on open files", was=soft, now=target)
            return target
    return soft
