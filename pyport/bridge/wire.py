"""What passes between pyport and the process that embeds R. That process loads no NumPy."""

import mmap
import os
import pickle
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path
from typing import IO, Any

from pyport.bridge.rvalue import NULL, RValue

_LONG_VECTOR_BYTES = 2**16  # What a pipe holds.


@dataclass(frozen=True)
class Request:
    code: str
    variables: dict[str, RValue] = field(default_factory=dict)


@dataclass
class Reply:
    value: RValue = NULL
    visible: bool = True  # Whether R's console would print the value.
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # Those that R opened to read.
    output: str = ""
    messages: str = ""  # What went to standard error.


class Channel:
    """One end of the exchange, in which the two processes take turns.

    Messages are pickled through pipes. Long vectors cross faster in a file that both ends map.
    """

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], shared_file: Path) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._shared_file = shared_file
        self._shared = memoryview(b"")

    def send(self, message: Request | Reply) -> None:
        long_vectors: list[memoryview] = []

        def stays_in_pickle(buffer: pickle.PickleBuffer) -> bool:
            if buffer.raw().nbytes < _LONG_VECTOR_BYTES:
                return True
            long_vectors.append(buffer.raw())
            return False

        pickled = pickle.dumps(message, protocol=5, buffer_callback=stays_in_pickle)
        sizes = [vector.nbytes for vector in long_vectors]
        for place, vector in zip(self._places(sizes), long_vectors, strict=True):
            place[:] = vector
        pickle.dump((pickled, sizes), self._outgoing)
        self._outgoing.flush()

    def receive(self, *, copy: bool) -> Any:
        """Without `copy`, the message's long vectors last only until the next is sent."""
        pickled, sizes = pickle.load(self._incoming)
        places = self._places(sizes)
        return pickle.loads(pickled, buffers=map(bytearray, places) if copy else places)

    def close(self) -> None:
        self._shared = memoryview(b"")

    def _places(self, sizes: list[int]) -> list[memoryview]:
        """Stretches of the shared file, which grows to hold them."""
        needed = sum(sizes)
        if needed > len(self._shared):
            with self._shared_file.open("a+b") as file:
                # Written out, so that a full disk is an error now and not a crash later.
                file.write(bytes(max(needed - os.fstat(file.fileno()).st_size, 0)))
                file.flush()
                self._shared = memoryview(mmap.mmap(file.fileno(), 0))
        return [self._shared[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
