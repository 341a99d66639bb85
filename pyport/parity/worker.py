"""The process that embeds R: it answers each pickled (code, variables) with (error, value).

R must load before NumPy does, because it needs its own, newer C++ runtime.
"""

import os
import pickle
import signal
from typing import IO, Any


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    def reply(error: Exception | None, value: Any = None) -> None:
        pickle.dump((error and " ".join(str(error).split()), value), replies)
        replies.flush()

    try:
        from rpy2 import rinterface

        rinterface.embedded.set_initoptions(
            ("pyport", "--no-save", "--no-restore", "--no-init-file")
        )
        rinterface.initr()
    except Exception as error:  # What rpy2 raises depends on what it finds missing.
        return reply(error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from pyport.parity.conversion import from_r, to_r

    reply(None)
    while True:
        code, variables = pickle.load(requests)
        scope = rinterface.baseenv["new.env"](parent=rinterface.globalenv)
        for name, value in variables.items():
            scope[name] = to_r(value)
        try:
            reply(None, from_r(rinterface.evalr_expr(rinterface.parse(f"{{{code}}}"), scope)))
        except rinterface.embedded.RRuntimeError as error:
            reply(error)


if __name__ == "__main__":
    # The pipes move aside, so that R can neither read requests nor print among the replies.
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    serve(*pipes)
