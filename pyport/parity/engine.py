"""An R that has r_reference's tools and a notebook's code."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pyport.bridge.containers import RList
from pyport.bridge.from_r import from_r
from pyport.bridge.process import RProcess
from pyport.bridge.to_r import to_r
from pyport.bridge.wire import Request
from pyport.errors import RError
from pyport.parity.sources import Source

# A wheel carries the folder inside the package; a checkout keeps it at the top.
_PACKAGED = Path(__file__).with_name("r_reference")
R_REFERENCE = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "r_reference"

# The tools see neither the notebook's variables nor its functions, nor it theirs.
_LOAD_TOOLS = """local({
  tools <- new.env(parent = as.environment("package:stats"))
  tools$.pyport <- .pyport
  for (path in .paths) sys.source(path, tools, keep.source = FALSE)
  attach(list(.tools = tools), name = "pyport:tools")
  NULL
})"""
_TOOLS = ("notebook_file.R", "stages.R", "watch.R")
_MISSING_PACKAGE = re.compile(r"there is no package called .([\w.]+)")
_WARNINGS_WITH_AN_ERROR = 5


class Engine:
    def __init__(self, process: RProcess, source: Source, folder: Path) -> None:
        """R is made clean, and works in `folder`."""
        self._process = process
        process.reset(folder)
        self._run(_LOAD_TOOLS, {".paths": [(R_REFERENCE / name).as_posix() for name in _TOOLS]})
        self.call("parse_cells", cells=RList(map(asdict, source.cells)))

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """The value of one of r_reference's functions."""
        return self._run(f"do.call(.tools${tool}, .arguments)", {".arguments": arguments})

    def seed(self, seed: int, sample_kind: str) -> None:
        self._run(".pyport$seed(.seed, .kind)", {".seed": seed, ".kind": sample_kind})

    def describe(self) -> str:
        r = self._process.description
        return f"R {r.version}, mvtnorm {r.packages.get('mvtnorm', 'absent')}, {r.blas}"

    def warnings(self) -> list[str]:
        return list(self._run("as.list(.tools$warnings_seen)", {}))

    def _run(self, code: str, variables: dict[str, Any]) -> Any:
        converted = {name: to_r(value, name) for name, value in variables.items()}
        reply = self._process.ask(Request(code, converted))
        if reply.error is not None:
            raise RError(self._explain(reply.error))
        return from_r(reply.value)

    def _explain(self, error: str) -> str:
        reply = self._process.ask(Request("as.list(.tools$warnings_seen)"))
        warnings = (from_r(reply.value) or [])[-_WARNINGS_WITH_AN_ERROR:]
        lines = [f"R stopped {error}" if error.startswith("at ") else f"R stopped: {error}"]
        lines += [f"Before that, R warned {warning}" for warning in warnings]
        missing = _MISSING_PACKAGE.search("\n".join(lines))
        if missing and self._process.installation.pinned:
            lines.append(f"Add --r-package {missing[1]}, which fetches it from conda-forge.")
        elif missing:
            lines.append(f'Run install.packages("{missing[1]}") in that R, or leave out --r-home.')
        return "\n".join(lines)
