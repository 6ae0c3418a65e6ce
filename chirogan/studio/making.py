"""The requests of a project's four steps: samples, style, proof and font."""

import shutil
import threading
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from chirogan.files import PROJECT_FILE
from chirogan.fonts.making import SUFFIXES
from chirogan.fonts.naming import Names
from chirogan.glyphs.charsets import CHARSETS
from chirogan.glyphs.fonts import Font
from chirogan.outlines import svg
from chirogan.project_folder import FONTS, Project
from chirogan.projects import correcting, intake
from chirogan.projects.workshop import Workshop, coverage
from chirogan.scans.pages.template import pages_of, pdf_of
from chirogan.studio.jobs import Job, Jobs
from chirogan.studio.messages import Said, message_of
from chirogan.studio.trying import Picture

LONGEST = 400  # characters of a preview
PAGE = 60  # glyphs of the proof
SETTINGS = {"english": "", "chinese": "", "charset": "gb2312", "format": ".ttf"}
FOR_EVER = {"Cache-Control": "private, max-age=31536000, immutable"}


class Making:
    def __init__(self, home: Path, folder: Path, jobs: Jobs) -> None:
        """`home` holds the projects. `folder` is for files that are only downloaded."""
        self._home, self._folder, self._jobs = home, folder, jobs
        self._workshops: dict[str, Workshop] = {}
        self._opening = threading.Lock()
        self.router = APIRouter(prefix="/project")
        reading = (
            self.all,
            self.state,
            self.file,
            self.template,
            self.covered,
            self.preview,
            self.proof,
            self.characters,
            self.download,
        )
        changing = (
            self.create,
            self.upload,
            self.read,
            self.label,
            self.drop,
            self.box,
            self.replace,
            self.settings,
            self.forget_font,
            self.learn,
            self.draw,
            self.redraw,
            self.make,
        )
        for routes, add in ((reading, self.router.get), (changing, self.router.post)):
            for route in routes:
                add(f"/{route.__name__}")(route)

    def close(self) -> None:
        for workshop in self._workshops.values():
            workshop.close()

    def _path(self, project: str) -> Path:
        if intake.file_name(project) != project:
            raise Said("bad_project_name")
        return self._home / project

    def _project(self, project: str) -> Project:
        return Project(self._path(project))

    def _workshop(self, project: str) -> Workshop:
        with self._opening:
            if project not in self._workshops:
                self._workshops[project] = Workshop(self._project(project))
            return self._workshops[project]

    def _settings(self, project: str) -> dict[str, str]:
        return SETTINGS | self._project(project).read().settings

    def all(self) -> dict[str, Any]:
        records = sorted(
            self._home.glob(f"*/{PROJECT_FILE}"), key=lambda each: -each.stat().st_mtime
        )
        choices = {"charsets": list(CHARSETS), "formats": SUFFIXES}
        return {
            "home": str(self._home),
            "projects": [each.parent.name for each in records],
        } | choices

    def create(self, project: str) -> None:
        Project.create(self._path(project))

    def state(self, project: str) -> dict[str, Any]:
        opened = self._project(project)
        record, workshop = opened.read(), self._workshops.get(project)
        return asdict(record) | {
            "settings": SETTINGS | record.settings,
            "waiting": len(intake.waiting(opened)),
            "usable": bool(record.font or record.used()),
            "current": bool(workshop and workshop.is_current(record)),
        }

    def file(self, project: str, name: str) -> Response:
        path = Project.file_in(self._path(project), name)
        return FileResponse(path, headers=FOR_EVER) if path.is_file() else Response(status_code=404)

    def _have(self, project: str) -> str:
        record = (opened := self._project(project)).read()
        font = opened.font(record)
        return "".join(sorted({*(font.chars() if font else ""), *(s.label for s in record.used())}))

    def template(
        self,
        project: str,
        count: Annotated[int, Query(ge=1, le=2000)],
        paper: Literal["a4", "letter"],
    ) -> Response:
        pages = pages_of(self._settings(project)["charset"], count, self._have(project))
        return Response(pdf_of(pages, paper), media_type="application/pdf")

    def covered(self, project: str) -> dict[str, Any]:
        return coverage(self._have(project), self._settings(project)["charset"])._asdict()

    def upload(self, project: str, name: str, data: Picture = b"") -> None:
        intake.receive(self._project(project), name, data)

    def read(self, project: str) -> Job:
        def work() -> dict[str, Any]:
            count, notes = intake.read_inbox(self._project(project))
            added = [{"key": "added", "count": count}] * bool(count)
            return {"messages": [*added, *map(message_of, notes)]}

        return self._jobs.start({"key": "job_read"}, work, project)

    def label(self, project: str, key: str, label: str) -> None:
        correcting.relabel(self._project(project), key, label)

    def drop(self, project: str, dropped: bool, key: str = "", page: str = "") -> None:
        if page:
            correcting.drop_page(self._project(project), page, dropped)
        else:
            correcting.drop(self._project(project), key, dropped)

    def box(
        self,
        project: str,
        page: str,
        box: Annotated[list[int], Query(min_length=4, max_length=4)],
        key: str = "",
    ) -> str:
        return correcting.rebox(self._project(project), page, box, key)

    def replace(self, project: str, char: str, picture: Picture = b"") -> Job:
        correcting.replace(self._project(project), char, picture)
        return self._jobs.start(
            {"key": "job_replace", "chars": char},
            lambda: self._workshop(project).refresh(),
            project,
        )

    def settings(
        self, project: str, name: str, value: Annotated[str, Query(max_length=100)]
    ) -> None:
        choices = {"charset": list(CHARSETS), "format": list(SUFFIXES)}.get(name, [value])
        if name not in SETTINGS or value not in choices:
            raise Said("failed")
        with self._project(project).changing() as record:
            record.settings[name] = value.strip()

    def forget_font(self, project: str) -> None:
        with self._project(project).changing() as record:
            record.font = ""

    def learn(self, project: str) -> Job:
        return self._jobs.start(
            {"key": "job_learn"}, lambda: self._workshop(project).refresh(), project
        )

    def preview(self, project: str, text: str) -> Response:
        if len(text) > LONGEST:
            raise Said("too_long", most=LONGEST)
        font, missing = self._workshop(project).preview(text)
        return Response(font, headers={"Missing": " ".join(str(ord(char)) for char in missing)})

    def draw(self, project: str) -> Job:
        charset = self._settings(project)["charset"]
        return self._jobs.start(
            {"key": "job_draw"}, lambda: self._workshop(project).draw_all(charset), project
        )

    def proof(
        self, project: str, start: Annotated[int, Query(ge=0)] = 0, origin: str = "", text: str = ""
    ) -> dict[str, Any]:
        glyphs, drafter = self._workshop(project).proof()
        if not drafter:
            return {"count": 0, "drawn": 0, "glyphs": []}
        found = [
            c for c, g in glyphs.items() if origin in ("", g.origin) and (not text or c in text)
        ]
        rows = [
            {
                "char": char,
                "origin": glyphs[char].origin,
                "made": glyphs[char].doubt is not None,
                "path": svg.path_data(
                    drafter.frame.on_canvas(glyphs[char].forms[glyphs[char].worst].shape())
                ),
            }
            for char in islice(found, start, start + PAGE)
        ]
        pen = drafter.model.pen(drafter.style).width
        return {
            "count": len(found),
            "drawn": len(glyphs),
            "glyphs": rows,
            "size": drafter.frame.size,
            "page": PAGE,
            "pen": pen,
        }

    def redraw(self, project: str, char: Annotated[str, Query(min_length=1, max_length=1)]) -> Job:
        return self._jobs.start(
            {"key": "job_redraw", "chars": char},
            lambda: self._workshop(project).redraw(char),
            project,
        )

    def make(self, project: str) -> Job:
        settings = self._settings(project)
        names = list(filter(None, (settings["english"], settings["chinese"])))
        name = Names.of(Path(), names or project).english

        def work() -> dict[str, Any]:
            path = self._workshop(project).make_font(names, settings["charset"], settings["format"])
            return {"font": path.name}

        return self._jobs.start(
            {"key": "job_font", "name": name + settings["format"]}, work, project
        )

    def _font(self, project: str, name: str) -> Path:
        opened = self._project(project)
        if name not in opened.read().fonts or not (path := opened.path / FONTS / name).exists():
            raise Said("not_saved")
        return path

    def characters(self, project: str, name: str) -> str:
        """Those that a font has."""
        return "".join(map(chr, Font(self._font(project, name)).tables().getBestCmap()))

    def download(self, project: str, name: str) -> Response:
        if (path := self._font(project, name)).is_dir():  # a UFO
            path = Path(shutil.make_archive(str(self._folder / name), "zip", path.parent, name))
        return FileResponse(path, filename=path.name, headers={"Cache-Control": "no-store"})
