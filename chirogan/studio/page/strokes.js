// The stroke model's controls.

import { button, field, get, h, latest, lineOf, notice, png, post, save, say, select, show } from "./common.js";
import { start } from "./jobs.js";

export async function strokes() {
  const about = await get("try/about");
  const said = notice(), [alone, whole] = ["stroke", "characters"].map((id) => h("div.card.picture", { id }));
  let shown = {};
  const values = () => sliders.map((each) => each.value);

  const refresh = latest(async () => {
    const asked = { stroke: stroke.value, text: text.value, values: values(), line: Math.max(4, lineOf(whole) >> 1) };
    shown = await post("try/restyle", asked).catch((error) => ({ messages: [error] }));
    show(alone, shown.stroke && h("img", { src: png(shown.stroke), alt: "" }));
    show(whole, shown[".png"] && h("img", { src: png(shown[".png"]), alt: text.value }));
    for (const each of downloads) each.disabled = !shown[".png"];
    said.tell(shown.messages);
  });

  const range = { min: -about.plausible, max: about.plausible, step: 0.1 };
  const sliders = about.controls.map((name) => h("input", { type: "range", ...range, value: 0, "aria-label": say(`control_${name}`) }));
  const controls = sliders.map((slider) => {
    const box = h("input", { type: "number", ...range, value: 0, "aria-label": say("number_for", { name: slider.ariaLabel }) });
    slider.oninput = () => refresh((box.value = slider.value));
    box.oninput = () => box.value && refresh((slider.value = box.value));
    box.onchange = () => (box.value = slider.value);
    return h("div.control", {}, slider.ariaLabel, slider, box);
  });
  const stroke = select(about.strokes, (each) => say(`stroke_${each}`), about.strokes[0], refresh);
  const text = h("input", { value: "永和九年", oninput: refresh });
  const download = (kind) => () => save(new Blob([Uint8Array.fromBase64(shown[kind])]), `strokes${kind}`);
  const makeFont = (typed) => said.trying(() => start("try/stroke_font", { values: values(), text: typed?.value }));
  const downloads = [button("png", download(".png")), button("svg", download(".svg")), button("text_font", makeFont(text))];

  const screen = h("div.columns", {},
    h("div", {}, h("p.soft", {}, say("controls_help")), controls, h("div.row", {}, downloads, button("whole_font", makeFont()))),
    h("div", {}, h("div.row", {}, field("characters", text), field("one_stroke", stroke)), said, whole, alone));
  return Object.assign(screen, { refresh });
}
