"""What passes between pyport and the process that embeds R. That process loads no NumPy."""

import pickle
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from pyport.bridge.rvalue import NULL, RValue
from pyport.errors import ConversionError, RError
from pyport.text import printable


@dataclass(frozen=True)
class Preparation:
    """The first message to a new worker, which answers whether it will be forked."""

    pinned: bool
    packages: tuple[str, ...]  # To load.
    setup: str  # R code to run after that.
    fork_socket: int | None  # The descriptor on which forks are asked for, where they are safe.


@dataclass(frozen=True)
class Request:
    code: str
    variables: dict[str, RValue] = field(default_factory=dict)
    # Environment variables to set first. None removes one.
    environment: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    value: RValue = NULL
    visible: bool = True  # Whether R's console would print the value.
    error: str | None = None  # R's own.
    conversion_error: str | None = None  # Why a variable or the value could not cross.
    warnings: list[str] = field(default_factory=list)
    output: str = ""
    messages: str = ""  # What went to standard error.

    def raise_error(self) -> None:
        """If it holds one."""
        __tracebackhide__ = True
        if self.conversion_error is not None:
            raise ConversionError(self.conversion_error)
        if self.error is not None:
            raise RError(f"R stopped: {printable(self.error)}")


@dataclass(frozen=True)
class Channel:
    """One end of a pair of pipes."""

    incoming: IO[bytes]
    outgoing: IO[bytes]

    def send(self, message: object) -> None:
        with suppress(OSError):  # The other process is gone, which the next receive will show.
            pickle.dump(message, self.outgoing, protocol=5)
            self.outgoing.flush()

    def receive(self) -> Any:
        try:
            return pickle.load(self.incoming)
        except pickle.UnpicklingError:
            raise EOFError("the other process ended in the middle of a message") from None
