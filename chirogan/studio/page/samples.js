// Step 1: the sheet to print, the photos, and the samples that were cut from them.

import { address, button, chooser, field, get, h, latest, notice, pager, post, request, save, say, select, show } from "./common.js";
import { isBusy, start } from "./jobs.js";
import { sheet } from "./sheet.js";

const SHOWN = 66;

export function samples(project) {
  const said = notice(), corrections = notice();
  const [covered, fontLine, sending, filters, list] = ["div", "div", "p.soft", "div.row", "div"].map((tag) => h(tag));
  const count = select(["50", "200", "400", "800"], (each) => say("hanzi_count", { count: each }), "200");
  const paper = select(["a4", "letter"], (each) => say(`paper_${each}`), "a4");
  const search = h("input", { type: "search", size: 6, oninput: () => turn(0) });
  const file = (name) => address("project/file", { project, name });
  let state, page = "", first = 0, chosen = "", order = [], drawn;

  const template = said.trying(async () => {
    const response = await request("project/template", { project, count: count.value, paper: paper.value });
    save(await response.blob(), `${project}.pdf`);
  });

  async function upload(files) {
    const refused = [];
    for (const [done, each] of files.entries()) {
      sending.textContent = say("sending", { done, total: files.length });
      await post("project/upload", { project, name: each.name }, each).catch((error) => refused.push({ ...error, file: each.name }));
    }
    sending.textContent = "";
    await said.trying(() => start("project/read", { project }))();
    if (refused.length) said.tell(refused);
  }

  const change = corrections.trying(async (path, values) => {
    try {
      const key = await post(`project/${path}`, { project, ...values });
      chosen = key ?? chosen;
    } finally {
      await load();
    }
  });

  function cardOf(key) {
    const { file: name, label, guess, doubted, dropped, page: own } = state.samples[key];
    const input = h("input", { value: label, placeholder: guess && `${guess}?`, "aria-label": say("label"), onchange: () => change("label", { key, label: input.value }) });
    const card = h(`div.glyph.${doubted && !dropped ? "doubted" : ""}.${dropped ? "dropped" : ""}`, { "data-key": key },
      h("img", { src: file(name), alt: label, loading: "lazy" }),
      input,
      h("div.row", {},
        doubted && !dropped && button("confirm", () => change("label", { key, label: input.value || guess })),
        own && !page && button("its_box", () => turn(0, own, key)),
        button(dropped ? "restore" : "drop", () => change("drop", { key, dropped: !dropped }))));
    return card;
  }

  function pageView() {
    const own = Object.entries(state.samples).filter(([, each]) => each.page === page);
    const dropped = own.every(([, each]) => each.dropped);
    const picture = sheet(file(page), own, chosen, (key) => turn(0, page, key), (box) => change("box", { page, box, key: chosen }));
    return h("div.page-view", {}, picture, h("div", {},
      chosen && cardOf(chosen),
      h("p.soft", {}, say(chosen ? "move_box" : "choose_box")),
      h("div.row", {}, chosen && button("done", () => turn(0, page)), button(dropped ? "restore_page" : "drop_page", () => change("drop", { page, dropped: !dropped })))));
  }

  function turn(place, toPage = page, key = "") {
    [first, page, chosen] = [place, toPage, key];
    draw();
  }

  /** The order holds while the user corrects, so that no card jumps from under the pointer. */
  function draw() {
    const keys = Object.keys(state.samples), rank = (key) => (state.samples[key].dropped ? 2 : +!state.samples[key].doubted);
    if (keys.length !== order.length) order = keys.sort((a, b) => rank(a) - rank(b));
    const found = order.filter((key) => !search.value || search.value.includes(state.samples[key].label || "\n"));
    const all = Object.values(state.samples).filter((each) => !each.dropped);
    const pages = select(["", ...Object.keys(state.pages)], (each) => state.pages[each] ?? say("all_samples"), page, () => turn(0, pages.value));
    const counts = { count: all.filter((each) => each.label).length, doubted: all.filter((each) => each.doubted).length };
    if (!filters.hasChildNodes()) show(filters, h("span"), field("find", search), h("span"));
    filters.firstChild.replaceWith(field("show", pages));
    filters.lastChild.textContent = say("sample_counts", counts);
    filters.hidden = !keys.length;
    const focused = document.activeElement.matches(".glyph input") && document.activeElement.parentNode.dataset.key;
    show(list, page ? pageView() : [h("div.glyphs", {}, found.slice(first, first + SHOWN).map(cardOf)), pager(first, SHOWN, found.length, turn)]);
    if (focused) list.querySelector(`[data-key="${CSS.escape(focused)}"] input`)?.focus();
    if (!keys.length) show(list, h("p.soft", {}, say("no_samples")));
    show(fontLine, state.font && h("div.row", {}, say("completing", { name: state.settings.font }), button("remove", () => change("forget_font"))));
  }

  const cover = latest(async () => {
    const { written, total, served, to_write } = await get("project/covered", { project });
    show(covered,
      h("p", {}, say("coverage", { written, total, percent: Math.round(100 * served), set: say(`set_${state.settings.charset}`) })),
      to_write && h("p", {}, say("write_next"), h("span.kai", {}, [...to_write].slice(0, 20).join(""))));
  });

  async function load() {
    state = await get("project/state", { project });
    if (drawn !== (drawn = JSON.stringify(state))) {
      draw();
      cover();
    }
    show(sending, state.waiting > 0 && !isBusy(project, "job_read") && button("read_waiting", () => start("project/read", { project })));
  }

  const screen = h("div", {},
    h("div.halves", {},
      h("div", {}, h("h2", {}, say("print_title")), h("p", {}, say("print_help")), h("div.row", {}, field("how_many", count), field("paper", paper), button("template", template))),
      h("div", {}, h("h2", {}, say("add_title")), chooser("add_files", upload, { kind: "drop", multiple: true }), sending)),
    said, fontLine,
    h("h2", {}, say("samples_title")), covered, filters, corrections, list);
  return Object.assign(screen, { refresh: latest(load), changes: true });
}
