// A text, a drawing or a picture in each of the model's styles.

import { button, chooser, field, get, h, latest, lineOf, notice, png, post, save, say, select, show, styleName } from "./common.js";
import { start } from "./jobs.js";
import { pad } from "./pad.js";

const PACKAGED = ["kai", "song", "round", "brush", "running"];

export async function styles() {
  const about = await get("try/about");
  const said = notice(), [line, steps] = [h("div.card.picture", { id: "line" }), h("div.card", { id: "steps" })];
  let way = "text", upload;

  async function input() {
    if (way === "text") return [{ text: text.value }];
    if (way === "upload" && !upload) throw { key: "choose_picture" };
    return way === "upload" ? [{ name: upload.name }, upload] : [{ name: "drawing.png" }, await drawing.picture()];
  }

  async function written(kind) {
    const [values, body] = await input();
    return post("try/write", { ...values, style: style.value, order: order.value, line: order.value === "rows" ? lineOf(line) : 8, kind }, body);
  }

  const drawSteps = latest(async () => {
    const { rows } = await input().then((given) => post("try/steps", ...given)).catch(() => ({ rows: [] }));
    const row = ([step, style, data]) => h("div.step", {}, h("span.soft", {}, say(`row_${step}`, { style: styleName(style) })), h("img", { src: png(data), alt: "" }));
    show(steps, rows.map(row));
  });

  const refresh = latest(async () => {
    for (const [name, control] of Object.entries(inputs)) control.hidden = name !== way;
    for (const each of ways) each.ariaPressed = each.value === way;
    textFont.disabled = way !== "text";
    const { picture, messages } = await written(".png").catch((error) => ({ messages: [error] }));
    show(line, picture && h("img", { src: png(picture), alt: say("result") }));
    said.tell(messages);
    drawSteps();
  });

  const download = (kind) => said.trying(async () => {
    const { picture } = await written(kind);
    save(new Blob([Uint8Array.fromBase64(picture)]), `${style.value}${kind}`);
  });

  const text = h("textarea", { rows: 4, value: "永和九年，岁在癸丑。", oninput: refresh });
  const drawing = pad(5, refresh);
  const inputs = { text: field("characters", text), drawing, upload: chooser("a_picture", ([file]) => refresh((upload = file)), { kind: "drop" }) };
  const ways = Object.keys(inputs).map((name) => h("button", { value: name, onclick: () => refresh((way = name)) }, say(`way_${name}`)));
  const first = about.styles.find((each) => !PACKAGED.includes(each)) ?? about.styles.find((each) => each === "brush") ?? about.styles[0];
  const style = select(about.styles, styleName, first, refresh);
  const order = select(["rows", "columns"], (each) => say(`order_${each}`), "rows", refresh);
  const textFont = button("text_font", said.trying(() => start("try/font", { style: style.value, text: text.value })));

  const screen = h("div.columns", {},
    h("div", {}, h("div.row", {}, ways), Object.values(inputs),
      h("div.row", {}, field("style", style), field("order", order)),
      h("div.row", {}, button("png", download(".png")), button("svg", download(".svg")), textFont,
        button("whole_font", said.trying(() => start("try/font", { style: style.value }))))),
    h("div", {}, h("h2", {}, say("result")), said, line, h("h2", {}, say("step_by_step")), steps));
  return Object.assign(screen, { refresh });
}
