"""`chirogan studio`."""

from argparse import Namespace
from importlib.util import find_spec

from chirogan.errors import ChiroganError


def studio(arguments: Namespace) -> None:
    if not find_spec("gradio"):
        raise ChiroganError("the studio needs Gradio: pip install gradio")
    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise ChiroganError("--port must be from 1 to 65535")
    from chirogan.studio.page import serve

    serve(arguments.model, arguments.data, arguments.port)
