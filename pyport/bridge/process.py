"""One R that is replaced on demand. Its callers are moving to RServer."""

from pathlib import Path

from pyport.bridge.launch import Installation
from pyport.bridge.server import Description, RServer
from pyport.bridge.wire import Reply, Request


class RProcess:
    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self._server = RServer(installation)
        self._process = self._server.fresh(Path.cwd())
        self.running = True

    @property
    def description(self) -> Description:
        return self._server.description

    def ask(self, request: Request) -> Reply:
        return self._process.ask(request)

    def reset(self, folder: Path) -> None:
        self._process.close()
        self._process = self._server.fresh(folder)

    def close(self) -> None:
        self._process.close()
        self._server.close()
