// The user's text, set by the browser in rows and in columns.

import { field, get, h, latest, notice, request, say } from "./common.js";

let faces = 0;

/** `made` may name a font of the project. Without one, a font of just the text is fetched. */
export function specimen(project, example, made = () => null) {
  const said = notice(), text = h("textarea", { rows: 2, value: say(example) });
  const blocks = [h("div.card.set", { lang: "zh" }), h("div.card.set.columns-of-text", { lang: "zh" })];
  let face, loaded, covered;

  const refresh = latest(said.trying(async () => {
    const typed = text.value, whole = made();
    if (!whole || JSON.stringify(whole) !== loaded) {
      const response = await request(whole ? "project/download" : "project/preview", whole ?? { project, text: typed });
      const lacking = response.headers.get("Missing");
      const next = await new FontFace(`face${++faces}`, await response.arrayBuffer()).load();
      document.fonts.add(next);
      if (face) document.fonts.delete(face);
      [face, loaded, covered] = [next, JSON.stringify(whole), whole && new Set(await get("project/characters", whole))];
      if (lacking) said.tell([{ key: "lacks", chars: String.fromCodePoint(...lacking.split(" ")) }]);
    }
    // The browser would set those in another font without a word.
    const outside = covered ? [...new Set(typed.replace(/\s/g, "")).difference(covered)].join("") : "";
    if (outside) said.tell([{ key: "not_in_font", chars: outside }]);
    for (const block of blocks) Object.assign(block, { textContent: typed }).style.fontFamily = face.family;
  }));
  text.oninput = refresh;
  return Object.assign(h("div", {}, field("your_text", text), said, blocks), { refresh });
}
