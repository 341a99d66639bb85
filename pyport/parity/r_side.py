"""R's side of a verification: a fresh R with r_reference's tools and a notebook's code."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pyport.bridge.containers import RList
from pyport.bridge.server import RProcess, RServer
from pyport.errors import RError
from pyport.notebook.settings import Settings
from pyport.parity.notebook_file import NotebookFile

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
_TOOLS = ("notebook_file.R", "stages.R", "tables.R", "watch.R", "seen.R")
_MISSING_PACKAGE = re.compile(r"there is no package called .([\w.]+)")
_WARNINGS_WITH_AN_ERROR = 5


class RSide:
    def __init__(self, server: RServer, process: RProcess, notebook: NotebookFile) -> None:
        self._server = server
        self._process = process
        paths = [(R_REFERENCE / name).as_posix() for name in _TOOLS]
        process.evaluate(_LOAD_TOOLS, **{".paths": paths})
        self.call("parse_cells", cells=RList(map(asdict, notebook.cells)))

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """The value of one of r_reference's functions."""
        code = f"base::do.call(.tools${tool}, .arguments)"
        try:
            return self._process.evaluate(code, **{".arguments": arguments})
        except RError as error:
            if not self._process.running:
                raise
            raise RError(self._explain(str(error))) from None

    def seed(self, settings: Settings) -> None:
        self._process.evaluate(f'.pyport$seed({int(settings.seed)}, "{settings.sample_kind}")')

    def describe(self) -> str:
        r = self._server.description
        return f"R {r.version}, mvtnorm {r.packages.get('mvtnorm', 'absent')}, {r.blas}"

    def warnings(self) -> list[str]:
        return list(self._process.evaluate("base::as.list(.tools$warnings_seen)"))

    def _explain(self, error: str) -> str:
        warnings = self.warnings()[-_WARNINGS_WITH_AN_ERROR:]
        lines = [error.replace("R stopped: at ", "R stopped at ", 1)]
        lines += [f"Before that, R warned {warning}" for warning in warnings]
        missing = _MISSING_PACKAGE.search("\n".join(lines))
        if missing and self._server.installation.pinned:
            lines.append(f"Add --r-package {missing[1]}, which fetches it from conda-forge.")
        elif missing:
            lines.append(f'Run install.packages("{missing[1]}") in that R, or leave out --r-home.')
        return "\n".join(lines)
