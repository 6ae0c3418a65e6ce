"""`chirogan studio`."""

import logging
import sys
from argparse import Namespace
from importlib.util import find_spec

from chirogan.errors import ChiroganError


def studio(arguments: Namespace) -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise ChiroganError("the studio needs two more packages: pip install fastapi uvicorn")
    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise ChiroganError("--port must be from 1 to 65535")
    from chirogan.studio.server import serve

    logging.getLogger("chirogan").setLevel(logging.WARNING)  # the page says how it goes
    browse = arguments.browse or sys.stdout.isatty()
    serve(arguments.folder, arguments.model, arguments.data, arguments.port, browse=browse)
