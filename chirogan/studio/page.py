"""The page's layout, and its server."""

import os
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

import chirogan
from chirogan.errors import ChiroganError
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.glyphs.glyphset import IMAGE_SUFFIXES
from chirogan.strokes import Composer
from chirogan.strokes.controls import DEVIATIONS, STYLE_MODES
from chirogan.strokes.model import PLAUSIBLE
from chirogan.studio.actions import DRAWING, STROKES, TEXT, UPLOAD, Actions

DOWNLOADS = {
    "PNG": "png",
    "SVG": "svg",
    "Font": "text font",
    "Font of all hanzi (two minutes)": "whole font",
}
PAD = """
<canvas width=400 height=400 style="width: 100%; background: white; outline: 1px solid silver;
  touch-action: none"></canvas><button>Wipe the pad</button>
"""
_QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}


def serve(model: str | None = None, data: str | None = None, port: int | None = None) -> None:
    """Serve the page to this machine alone until Ctrl-C. Uploads and results then go."""
    with tempfile.TemporaryDirectory(prefix="chirogan-") as folder:
        os.environ["GRADIO_TEMP_DIR"] = folder  # its own is open to the machine's other users
        # Gradio asks its own page whether it is up, which no proxy can answer.
        for name in ("no_proxy", "NO_PROXY"):
            os.environ[name] = f"127.0.0.1,{os.environ.get(name, '')}"
        actions = Actions(chirogan.load(model, device="auto"), Composer(data), Path(folder))
        page = build(actions)
        try:
            _, address, _ = page.launch(
                server_name="127.0.0.1",
                server_port=port,
                share=False,
                ssr_mode=False,
                mcp_server=False,
                enable_monitoring=False,
                run_history=False,
                footer_links=[],
                max_file_size="100mb",
                theme=gr.themes.Default(font=["system-ui"], font_mono=["monospace"]),
                prevent_thread_lock=True,
                quiet=True,
            )
        except OSError as error:
            raise ChiroganError(f"port {port or 7860} is taken; name another --port") from error
        print(f"The studio is at {address} until Ctrl-C.", flush=True)
        page.block_thread()


def build(actions: Actions) -> gr.Blocks:
    page = gr.Blocks(title="ChiroGAN studio", analytics_enabled=False, fill_width=True)
    with page:
        with gr.Tab("Styles"):
            _styles(page, actions)
        with gr.Tab("Strokes") as tab:
            _strokes(tab, actions)
    return page


def _picture(label: str, name: str, **options: Any) -> gr.Image:
    gr.Markdown(f"**{label}**")
    return gr.Image(
        show_label=False, elem_id=name, format="png", interactive=False, buttons=[], **options
    )


def _styles(page: gr.Blocks, actions: Actions) -> None:
    styles = actions.model.styles
    with gr.Row():
        with gr.Column(scale=1):
            way = gr.Radio([TEXT, DRAWING, UPLOAD], value=TEXT, label="From")
            text = gr.Textbox("永和九年岁在癸丑", label="Characters", lines=2)
            script = Path(__file__).with_name("pad.js").read_text("utf-8")
            drawing = gr.HTML(html_template=PAD, js_on_load=script, visible=False, padding=False)
            upload = gr.File(
                label="A picture of one character", file_types=list(IMAGE_SUFFIXES), visible=False
            )
            own = [each for each in styles if each not in SAMPLE_FONTS]
            first = [*own, *{"brush"} & set(styles), *styles][0]
            style = gr.Dropdown(styles, value=first, label="Style")
            said = gr.Textbox(label="Report", interactive=False, elem_id="said")
            with gr.Row():
                buttons = {
                    kind: gr.Button(label, size="sm", min_width=90)
                    for label, kind in DOWNLOADS.items()
                }
            file = gr.File(label="Download", interactive=False, elem_id="download", visible=False)
        with gr.Column(scale=3):
            line = _picture("Result", "line", height=200)
            steps = _picture("Step by step, in every style", "steps")

    def keep(event: gr.EventData) -> str | None:
        return actions.keep(event.png)

    drawn = gr.State()
    drawing.input(keep, None, drawn, trigger_mode="multiple", **_QUIET)
    given: list[Any] = [style, way, text, drawn, upload]
    way.change(
        lambda chosen: [gr.update(visible=chosen == each) for each in (TEXT, DRAWING, UPLOAD)],
        way,
        [text, drawing, upload],
        **_QUIET,
    )
    changes = [page.load, *(each.change for each in given)]
    gr.on(changes, actions.write, given, [line, steps, said], trigger_mode="always_last", **_QUIET)

    def download(*arguments: Any) -> tuple[gr.File, str]:
        path, sentence = actions.download(*arguments)
        return gr.File(path, visible=bool(path)), sentence

    for kind, button in buttons.items():
        button.click(partial(download, kind), given, [file, said], api_visibility="private")


def _strokes(tab: gr.Tab, actions: Actions) -> None:
    names = [*DEVIATIONS, *(f"mode {number + 1}" for number in range(STYLE_MODES))]
    with gr.Row():
        with gr.Column(scale=1):
            gr.Markdown("Each control is in standard deviations.")
            sliders = [gr.Slider(-PLAUSIBLE, PLAUSIBLE, 0, step=0.1, label=name) for name in names]
        with gr.Column(scale=3):
            with gr.Row():
                stroke = gr.Dropdown(list(STROKES), value=next(iter(STROKES)), label="Stroke")
                text = gr.Textbox("永和九年", label="Whole characters")
            alone = _picture("The stroke", "stroke", height=280)
            whole = _picture("The characters", "characters", height=280)
            said = gr.Textbox(label="Report", interactive=False)
    given: list[Any] = [stroke, text, *sliders]
    changes = [tab.select, *(each.change for each in given)]
    gr.on(
        changes, actions.restyle, given, [alone, whole, said], trigger_mode="always_last", **_QUIET
    )
