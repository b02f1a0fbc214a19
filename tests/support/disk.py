"""A disk that fills up."""

import resource
from contextlib import contextmanager


@contextmanager
def full_disk():
    """Have the system refuse to write beyond the 20th byte of any file."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
