// The server's long work, shown in a corner of every screen.

import { button, get, h, notice, post, say, sentence, show } from "./common.js";

const panel = document.querySelector("#jobs");
const cards = new Map();
const closed = new Set(JSON.parse(sessionStorage.closed ?? "[]"));
const isOver = (job) => !["waiting", "running"].includes(job.state);
let jobs = [], timer;

/** It sends `ended` whenever a job has. */
export const events = new EventTarget();
export const isBusy = (project, key) => jobs.some((job) => job.project === project && job.title.key === key && !isOver(job));

export async function start(path, values, body) {
  const job = await post(path, values, body);
  jobs = [...jobs.filter((each) => each.id !== job.id), { ...job, state: "waiting" }];
  await poll();
}

function close(job) {
  sessionStorage.closed = JSON.stringify([...closed.add(job.id)]);
  draw();
}

function status({ state, phase, done, total, seconds_left: left }) {
  if (state !== "running" || !phase) return say(`state_${state}`);
  const time = left > 90 ? say("minutes_left", { count: Math.round(left / 60) }) : say("seconds_left", { count: Math.ceil(left) });
  return [say(`phase_${phase}`), total > 1 && say("count", { done, total }), left !== null && time].filter(Boolean).join(" · ");
}

function cardOf(job) {
  const title = [job.project, sentence(job.title)].filter(Boolean).join(" · ");
  const act = isOver(job) ? button("close", () => close(job)) : button("cancel", () => post("cancel", { number: job.id }));
  const { download, name, messages } = job.result;
  return h("div.card", { "data-state": job.state },
    h("div.row", {}, h("b", {}, title), act),
    !isOver(job) && h("progress"),
    h("p.soft"),
    notice().tell(messages?.slice(0, 40)),
    download && h("a.button.primary", { href: download, download: name }, say("download_file", { name })));
}

/** A card is built anew only when its state changes, so that no click is lost. */
function draw() {
  const worthShowing = (job) => job.state !== "done" || job.result.download || job.result.messages?.length;
  const shown = jobs.filter((job) => !closed.has(job.id) && worthShowing(job)).reverse();
  const elements = shown.map((job) => {
    if (cards.get(job.id)?.dataset.state !== job.state) cards.set(job.id, cardOf(job));
    const card = cards.get(job.id), bar = card.querySelector("progress");
    card.querySelector(".soft").textContent = status(job);
    if (bar && job.total > 1) Object.assign(bar, { max: job.total, value: job.done });
    return card;
  });
  if (elements.length !== panel.children.length || elements.some((card, n) => card !== panel.children[n])) show(panel, elements);
}

export async function poll() {
  const now = await get("jobs").catch(() => []);
  const ended = jobs.some((old) => !isOver(old) && now.some((job) => job.id === old.id && isOver(job)));
  jobs = now;
  draw();
  clearTimeout(timer);
  timer = setTimeout(poll, jobs.every(isOver) ? 3000 : 400);
  if (ended) events.dispatchEvent(new Event("ended"));
}
