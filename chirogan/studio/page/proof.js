// Step 3: the font's glyphs, the most doubtful first. One can be drawn again, or replaced.

import { button, chooser, field, get, h, latest, notice, pager, say, select, show } from "./common.js";
import { isBusy, start } from "./jobs.js";
import { pad } from "./pad.js";
import { keepLearned } from "./style.js";

export function proof(project) {
  const said = notice(), [status, list, large] = [h("div"), h("div"), h("div")], dialog = h("dialog");
  const origin = select(["", "written", "composed", "drawn"], (each) => say(`origin_${each || "any"}`), "", () => turn(0));
  const search = h("input", { type: "search", size: 8, oninput: () => turn(0) });
  const filters = h("div.row", {}, field("show", origin), field("find", search));
  let first = 0, opened;

  const picture = (glyph, size) => h("svg", { viewBox: `0 0 ${size} ${size}` }, h("path", { d: glyph.path }));
  const caption = (glyph) => h("div", {}, h("div.kai", {}, glyph.char), h("div.soft", {}, say(`origin_${glyph.origin}`)));

  function turn(place) {
    first = place;
    refresh();
  }

  function enlarge(glyph, size) {
    const again = () => start("project/redraw", { project, char: glyph.char });
    show(large, picture(glyph, size), caption(glyph), glyph.made && h("div.row", {}, button("redraw", again, "primary")));
  }

  function open(glyph, { size, pen }) {
    const told = notice(), drawing = pad(pen);
    const replace = told.trying(async (image) => start("project/replace", { project, char: glyph.char }, await image()));
    enlarge(glyph, size);
    opened = glyph.char;
    show(dialog,
      h("div.halves", {}, large, h("div", {}, say("write_it"), drawing,
        h("div.row", {}, button("use_drawing", () => replace(drawing.picture)), chooser("use_picture", ([file]) => replace(() => file))))),
      told, button("close", () => dialog.close()));
    dialog.showModal();
  }

  const refresh = latest(said.trying(async () => {
    const state = await get("project/state", { project });
    await keepLearned(project, state);
    const found = await get("project/proof", { project, start: first, origin: origin.value, text: search.value });
    const draw = h("button.primary", { disabled: isBusy(project, "job_draw"), onclick: () => start("project/draw", { project }).then(refresh) },
      say("draw_all", { set: say(`set_${state.settings.charset}`) }));
    show(status, h("p", {}, say(state.usable ? "proof_help" : "no_samples")), state.usable && h("div.row", {}, draw, h("span.soft", {}, say("drawn_so_far", { count: found.drawn }))));
    filters.hidden = !found.drawn;
    const cards = found.glyphs.map((glyph) => h(`button.glyph.${glyph.origin}`, { "data-char": glyph.char, onclick: () => open(glyph, found) }, picture(glyph, found.size), caption(glyph)));
    show(list, h("div.glyphs", {}, cards), found.count > 0 && pager(first, found.page, found.count, turn));
    if (dialog.open) {
      const { glyphs: [glyph], size } = await get("project/proof", { project, text: opened });
      if (glyph) enlarge(glyph, size);
    }
  }));
  return Object.assign(h("div", {}, status, said, filters, list, dialog), { refresh });
}
