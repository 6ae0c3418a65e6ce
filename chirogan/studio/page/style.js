// Step 2: a line in the user's hand. A first sketch shows while the style is being learned.

import { button, get, h, say, show } from "./common.js";
import { isBusy, start } from "./jobs.js";
import { specimen } from "./specimen.js";

const asked = new Map();

/** Start to learn the samples as they are now, unless the user has cancelled just that. */
export async function keepLearned(project, state) {
  const samples = JSON.stringify([state.samples, state.font]);
  if (state.current) asked.delete(project);
  if (!state.usable || state.current || asked.get(project) === samples) return;
  asked.set(project, samples);
  await start("project/learn", { project });
}

export function style(project) {
  const status = h("div"), line = specimen(project, "example_line");
  async function refresh() {
    const state = await get("project/state", { project });
    line.hidden = !state.usable;
    if (state.usable) line.refresh();
    await keepLearned(project, state);
    const key = !state.usable ? "no_samples" : state.current ? "style_learned" : "style_sketch";
    const idle = state.usable && !state.current && !isBusy(project, "job_learn");
    show(status, h("p", {}, say(key)), idle && button("learn", () => start("project/learn", { project }).then(refresh)));
  }
  return Object.assign(h("div", {}, status, line), { refresh, changes: true });
}
