// Step 4: the font's names, characters and format; the fonts that were made; how to install one.

import { address, button, field, get, h, notice, post, say, select, show } from "./common.js";
import { start } from "./jobs.js";
import { specimen } from "./specimen.js";
import { keepLearned } from "./style.js";

export async function font(project) {
  const { charsets, formats } = await get("project/all");
  const said = notice(), [list, completing, shown] = [h("div"), h("p.soft"), h("h2")];
  const controls = {
    english: h("input", { maxlength: 31, placeholder: project }),
    chinese: h("input", { maxlength: 31 }),
    charset: select(charsets, (each) => say(`set_${each}`)),
    format: select(formats, (each) => say(`format${each}`)),
  };
  let newest, saving;
  for (const [name, control] of Object.entries(controls)) {
    control.onchange = () => (saving = said.trying(() => post("project/settings", { project, name, value: control.value }))());
  }
  const text = specimen(project, "example_text", () => newest);
  const make = button("make_font", async () => {
    await saving;
    await said.trying(() => start("project/make", { project }))();
  }, "primary");

  function cardOf([name, { missing, charset, ...counts }]) {
    return h("div.card", {},
      h("a.button.primary", { href: address("project/download", { project, name }) }, say("download_file", { name })),
      h("p.soft", {}, say("font_counts", { ...counts, set: say(`set_${charset}`) })),
      missing && h("p.soft", {}, say("lacks", { chars: missing })));
  }

  async function refresh() {
    const state = await get("project/state", { project });
    for (const [name, control] of Object.entries(controls)) {
      if (control !== document.activeElement) control.value = state.settings[name];
    }
    controls.english.disabled = controls.chinese.disabled = Boolean(state.font);
    completing.textContent = !state.usable ? say("no_samples") : state.font && say("completing", { name: state.settings.font });
    make.disabled = text.hidden = shown.hidden = !state.usable;
    const fonts = Object.entries(state.fonts).reverse();
    const [name, about] = fonts.find(([name]) => !name.endsWith(".ufo")) ?? [];
    newest = name && { project, name, made: about.made };
    shown.textContent = name ? say("set_in", { name }) : say("preview");
    show(list, fonts.map(cardOf));
    if (state.usable) text.refresh();
    await keepLearned(project, state);
  }

  const help = ["windows", "mac", "linux", "again", "licence"].map((each) => h("p", {}, say(`install_${each}`)));
  const screen = h("div.columns", {},
    h("div", {}, completing, Object.entries(controls).map(([name, control]) => h("p", {}, field(`font_${name}`, control))), h("div.row", {}, make), said, list),
    h("div", {}, shown, text, h("h2", {}, say("install_title")), help));
  return Object.assign(screen, { refresh, changes: true });
}
