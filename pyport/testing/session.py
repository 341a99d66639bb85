"""Calling R from Python."""

import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from pyport.bridge.containers import Placeholder, RList, dict_or_list
from pyport.bridge.from_r import from_r, numbers
from pyport.bridge.launch import find_r
from pyport.bridge.rvalue import RValue
from pyport.bridge.server import RServer, request_for
from pyport.bridge.wire import Reply
from pyport.errors import ConversionError, InputError, RWarning
from pyport.rbase import RandomStream
from pyport.text import listing, printable


@dataclass(frozen=True)
class Call:
    """One call to an R function: the `arguments` that it used, by name, and its `value`."""

    arguments: dict[str, Any] | RList
    value: Any


class RSession:
    """A running R. Use it in a `with` block, or call `close`.

    It starts in the current folder, after `set.seed(0)`.

    Parameters
    ----------
    r_home : path, optional
        An R of your own, 4.5 or later. By default it is the pinned R, fetched on first use.
    packages : list of str, optional
        Further packages for the pinned R, from conda-forge, such as "boot" or "boot==1.3-32".

    Raises
    ------
    RError
        If R cannot be installed or started.
    InputError
        If a package's name is malformed.
    """

    def __init__(
        self, r_home: str | os.PathLike[str] | None = None, packages: Iterable[str] = ()
    ) -> None:
        self._folder = Path.cwd()
        self.server = RServer(find_r(r_home, packages))
        self.process = self.server.fresh(self._folder)

    def __call__(self, code: str, /, **variables: Any) -> Any:
        """Run R code as R's console would.

        Parameters
        ----------
        code : str
            What it assigns stays for later calls.
        **variables
            Values that the code sees under these names, in this call only.

        Returns
        -------
        The value of the last expression, or None if that is an assignment. If R would not print
        it, as after `source()`, and it cannot cross, it is a `Placeholder`.

        Raises
        ------
        RError
            With R's message, if R stops.
        ConversionError
            If a variable or the value cannot cross exactly.
        """
        __tracebackhide__ = True
        reply = self._run(code, variables)
        if not reply.visible:  # The code may have run only for its effect.
            return _value_or_placeholder(reply.value, "the value")
        value = from_r(reply.value)
        if isinstance(value, Placeholder):
            raise ConversionError(value.reason)
        return value

    def source(self, path: str | os.PathLike[str]) -> None:
        """Run an R file.

        Parameters
        ----------
        path : path
            A file in UTF-8. A relative path starts from the test file's folder, or outside pytest
            from the folder where the session began.

        Raises
        ------
        InputError
            If there is no such file.
        RError
            With R's message, if R stops.
        """
        __tracebackhide__ = True
        script = self._folder / path
        if not script.is_file():
            raise InputError(f"cannot source {path}: there is no file {script}")
        self._run('source(.script, encoding = "UTF-8"); NULL', {".script": script})

    def set_seed(self, seed: int, sample_kind: str | None = None) -> RandomStream:
        """Call R's `set.seed`.

        Parameters
        ----------
        seed : int
        sample_kind : "rejection" or "rounding", optional
            The sampler to use, with R's default generators. Before R 3.6 it was "rounding". By
            default R keeps the one that it has, as `set.seed` does.

        Returns
        -------
        RandomStream
            A stream in the same state, for the port to draw from.

        Raises
        ------
        InputError
            If R has no such seed or sampler, or has been given a generator that pyport lacks.
        """
        __tracebackhide__ = True
        if sample_kind is not None:
            stream = RandomStream(seed, sample_kind)
            self._run(f'.pyport$seed({int(seed)}, "{sample_kind}")', {})
            return stream
        stream = RandomStream(seed)
        unusual_kinds = self._run(f".pyport$seed({int(seed)})", {}).value.items
        if not unusual_kinds:
            return stream
        *generators, sampler = unusual_kinds
        if generators != ["Mersenne-Twister", "Inversion"]:
            raise InputError(
                f"R's code chose the generators {listing(generators)}, but a RandomStream has only "
                "R's default ones: seed R alone with R('set.seed(1)'), and let it draw"
            )
        return RandomStream(seed, sampler.lower())

    @property
    def stream(self) -> RandomStream:
        """A copy of R's random stream as it is now. Assigning a `RandomStream` sets R's."""
        __tracebackhide__ = True
        return RandomStream.from_random_seed(numbers(self._run(".Random.seed", {}).value))

    @stream.setter
    def stream(self, stream: RandomStream) -> None:
        __tracebackhide__ = True
        if not isinstance(stream, RandomStream):
            raise InputError(f"stream must be an rbase.RandomStream, not {type(stream).__name__}")
        state = RValue("integer", np.ascontiguousarray(stream.random_seed, np.int32).data)
        self._run(".Random.seed <- .state", {".state": state})

    def trace(self, function: str, code: str, /, **variables: Any) -> list[Call]:
        """Run R code, and watch the calls that it makes to one function.

        Parameters
        ----------
        function : str
            The name of a function that exists already. Calls from inside packages are not seen.
        code : str
        **variables
            Values that the code sees under these names.

        Returns
        -------
        list of Call
            In the order in which the calls began. An argument or a default that the call never
            evaluated is left out, and one that cannot cross from R is a `Placeholder`.

        Raises
        ------
        RError
            With R's message, if R stops or has no such function.
        ConversionError
            If a variable or a call's value cannot cross exactly.
        """
        __tracebackhide__ = True
        request = variables | {".function": function, ".code": code}
        traced = self._run(".pyport$trace_calls(.function, .code)", request).value
        calls = []
        for number, call in enumerate(traced.items, 1):
            arguments, value = call.items
            calls.append(Call(_by_name(arguments), from_r(value, f"the value of call {number}")))
        return calls

    def close(self) -> None:
        """End R."""
        self.process.close()
        self.server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, code: str, variables: Mapping[str, Any]) -> Reply:
        __tracebackhide__ = True
        reply = self._ask(code, variables)
        self._show(reply)
        try:
            reply.raise_error()
        finally:  # Where a warning is raised as an error, R's own error still shows.
            for text in reply.warnings:
                warnings.warn(printable(text), RWarning, stacklevel=3)
        return reply

    def _ask(self, code: str, variables: Mapping[str, Any]) -> Reply:
        __tracebackhide__ = True
        return self.process.ask(request_for(code, variables))

    def _show(self, reply: Reply) -> None:
        sys.stdout.write(printable(reply.output))
        sys.stderr.write(printable(reply.messages))


def _value_or_placeholder(value: RValue, place: str) -> Any:
    try:
        return from_r(value, place)
    except ConversionError as error:
        return Placeholder(place, "a value", remedy=str(error))


def _by_name(arguments: RValue) -> dict[str, Any] | RList:
    """Those passed through `...` may have no name, or the same one twice."""
    unnamed = RValue("character", [""] * len(arguments.items))
    names = arguments.attributes.get("names", unnamed).items
    values = [
        _value_or_placeholder(value, f"the argument {name or number}")
        for number, (name, value) in enumerate(zip(names, arguments.items, strict=True), 1)
    ]
    return dict_or_list(values, names)
