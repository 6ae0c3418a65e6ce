"""The studio's server. It listens on loopback, and answers only under a secret path.

That secret keeps out the machine's other users and any web page in the browser. It is kept between
runs, so that an open tab works again after a restart.
"""

import mimetypes
import secrets
import socket
import tempfile
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from platformdirs import user_documents_path, user_state_path

import chirogan
from chirogan.errors import ChiroganError
from chirogan.files import PROJECT_FILE
from chirogan.glyphs.fonts import RARE, SAMPLE_FONTS
from chirogan.studio.jobs import Job, Jobs
from chirogan.studio.making import Making
from chirogan.studio.messages import Said, message_of
from chirogan.studio.trying import Trying

HOST, PORTS = "127.0.0.1", range(7860, 7960)
LARGEST = 200  # megabytes of an upload
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def serve(
    folder: Path | None = None,
    model: str | None = None,
    data: str | None = None,
    port: int | None = None,
    *,
    browse: bool = True,
) -> None:
    """Until Ctrl-C or the page's own button. `folder` holds the projects, or is one of them."""
    home = (folder or user_documents_path() / "ChiroGAN").expanduser().resolve()
    if (home / PROJECT_FILE).exists():
        home = home.parent
    with (
        _listening(port) as listener,
        tempfile.TemporaryDirectory(prefix="chirogan-") as scratch,
        closing(Making(home, Path(scratch), jobs := Jobs())) as making,
        closing(jobs),
    ):
        trying = Trying(chirogan.load(model, device="auto"), data, Path(scratch), jobs)
        outer, secret = FastAPI(openapi_url=None), _secret()
        server = uvicorn.Server(uvicorn.Config(outer, log_config=None, ws="none", lifespan="off"))
        outer.mount(f"/{secret}", _app(making, trying, jobs, server))
        address = f"http://{HOST}:{listener.getsockname()[1]}/{secret}/"
        print(f"The studio is at {address} until Ctrl-C.", flush=True)
        if browse:
            webbrowser.open(address)
        server.run([listener])


def _listening(port: int | None) -> socket.socket:
    for each in [port] if port else PORTS:
        with suppress(OSError):
            return socket.create_server((HOST, each))
    raise ChiroganError(f"port {port or PORTS[0]} is taken; name another --port")


def _secret() -> str:
    file, secret = user_state_path("chirogan") / "studio-secret", secrets.token_hex(12)
    with suppress(OSError):  # it then lasts for this run
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        if len(stored := file.read_text("ascii", "ignore")) == len(secret) and stored.isalnum():
            return stored
        file.write_text(secret, "ascii")
    return secret


def _app(making: Making, trying: Trying, jobs: Jobs, server: uvicorn.Server) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.include_router(making.router)
    app.include_router(trying.router)

    @app.middleware("http")
    async def guarded(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if int(request.headers.get("content-length", 0)) > LARGEST * 10**6:
            return refused(request, Said("too_large"))
        response = await answer(request)
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-cache")
        return response

    def refused(_: Request, error: Exception) -> Response:
        return JSONResponse(message_of(error), 400)

    for kind in (ChiroganError, Said, OSError, RequestValidationError):
        app.add_exception_handler(kind, refused)

    @app.get("/jobs")
    async def listed() -> list[Job]:
        return list(jobs.all.values())

    @app.post("/cancel")
    async def cancel(number: int) -> None:
        jobs.cancel(number)

    @app.post("/quit")
    async def stop() -> None:
        server.should_exit = True

    @app.get("/kai.woff2")
    async def kai(rare: bool = False) -> Response:
        return FileResponse(RARE if rare else SAMPLE_FONTS["kai"])

    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app
