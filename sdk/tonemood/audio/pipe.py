"""Lets FFmpeg read what cannot seek: stdin, a named pipe, a download."""

import io
from collections.abc import Generator
from typing import BinaryIO

TAIL_BYTES = 1 << 16
"""Enough to hold the longest Ogg page."""


class Pipe:
    """Gives `head`, which was read from `file` already, and then the rest.

    PyAV prints and drops a KeyboardInterrupt that is raised inside `read`, which is where a pipe waits. So whatever
    goes wrong there ends the input instead, and `check` raises it afterwards.

    Attributes:
        tail: the last `TAIL_BYTES` given.
    """

    def __init__(self, head: bytes, file: BinaryIO) -> None:
        self.tail = b""
        self._fault: BaseException | None = None
        # Unlike a function, a generator is entered inside its `try`, where a signal that was pending is caught too.
        chunks = self._chunks(io.BytesIO(head), file)
        next(chunks)
        self.read = chunks.send

    def check(self) -> None:
        if self._fault:
            raise self._fault

    def _chunks(self, head: BinaryIO, file: BinaryIO) -> Generator[bytes, int, None]:
        try:
            size = yield b""
            while True:
                chunk = head.read(size) or file.read(size)
                self.tail = (self.tail + chunk)[-TAIL_BYTES:]
                size = yield chunk
        except GeneratorExit:
            raise
        except BaseException as fault:
            self._fault = fault
        while True:
            yield b""
