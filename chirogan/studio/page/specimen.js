// The user's text, set by the browser in rows and in columns.

import { field, h, latest, notice, request, say } from "./common.js";

let faces = 0;

/** `made` may give the address of a whole font. Without one, a font of just the text is fetched. */
export function specimen(project, example, made = () => null) {
  const said = notice(), text = h("textarea", { rows: 2, value: say(example) });
  const blocks = [h("div.card.set", { lang: "zh" }), h("div.card.set.columns-of-text", { lang: "zh" })];
  let face, loaded;

  const refresh = latest(said.trying(async () => {
    const typed = text.value, whole = made();
    if (!whole || whole !== loaded) {
      const response = await (whole ? fetch(whole) : request("project/preview", { project, text: typed }));
      const lacking = response.headers.get("Missing");
      const next = await new FontFace(`face${++faces}`, await response.arrayBuffer()).load();
      document.fonts.add(next);
      if (face) document.fonts.delete(face);
      [face, loaded] = [next, whole];
      if (lacking) said.tell([{ key: "lacks", chars: String.fromCodePoint(...lacking.split(" ")) }]);
    }
    for (const block of blocks) Object.assign(block, { textContent: typed }).style.fontFamily = face.family;
  }));
  text.oninput = refresh;
  return Object.assign(h("div", {}, field("your_text", text), said, blocks), { refresh });
}
