// The tabs and the steps. The address says where the user is, so a reload stays there.

import { button, chinese, field, get, h, notice, post, say, show } from "./common.js";
import { font } from "./font.js";
import { events, poll } from "./jobs.js";
import { proof } from "./proof.js";
import { samples } from "./samples.js";
import { strokes } from "./strokes.js";
import { style } from "./style.js";
import { styles } from "./styles.js";

const STEPS = { samples, style, proof, font };
const [header, main] = ["header", "main"].map((name) => document.querySelector(name));
const kept = new Map(); // each screen stays as it was left
let current, lastProject = "#/projects";

const link = (href, text, here) => h("a", { href, "aria-current": here && "page" }, text);
const stepOf = (project, step) => `#/projects/${encodeURIComponent(project)}/${step}`;

async function projects() {
  const { home, projects } = await get("project/all");
  const name = h("input", { maxlength: 31, required: true }), said = notice();
  const create = said.trying(async (event) => {
    event.preventDefault();
    await post("project/create", { project: name.value.trim() });
    location.hash = stepOf(name.value.trim(), "samples");
  });
  return h("div", {},
    h("h2", {}, say("new_project")),
    h("p", {}, say("introduction")),
    h("form.row", { onsubmit: create }, field("project_name", name), h("button.primary", {}, say("create"))),
    said,
    h("p.soft", {}, say("kept_in", { home })),
    projects.length > 0 && h("h2", {}, say("your_projects")),
    h("div.row", {}, projects.map((each) => h("a.button", { href: stepOf(each, "samples") }, each))));
}

async function screenOf(tab, project, step) {
  if (tab === "projects" && !STEPS[step]) return projects();
  const key = JSON.stringify([tab, project, step]);
  if (!kept.has(key)) kept.set(key, await ({ styles, strokes }[tab] ?? STEPS[step])(project));
  return kept.get(key);
}

async function quit() {
  await post("quit");
  show(document.body, h("main", {}, h("p", {}, say("stopped"))));
}

function otherLanguage() {
  localStorage.language = chinese ? "en" : "zh";
  location.reload();
}

async function route() {
  const asked = location.hash;
  let [, tab, project, step] = asked.split("/").map(decodeURIComponent);
  if (!["styles", "strokes"].includes(tab)) [tab, lastProject] = ["projects", asked || lastProject];
  const tabs = { projects: tab === "projects" ? "#/projects" : lastProject, styles: "#/styles", strokes: "#/strokes" };
  show(header,
    h("b", {}, "ChiroGAN"),
    h("nav", {}, Object.entries(tabs).map(([name, href]) => link(href, say(`tab_${name}`), name === tab))),
    button("other_language", otherLanguage),
    button("quit", quit));
  const said = notice();
  await said.trying(async () => {
    const screen = await screenOf(tab, project, step);
    if (asked !== location.hash) return;
    const steps = Object.keys(STEPS).map((name) => link(stepOf(project, name), say(`step_${name}`), name === step));
    show(main, STEPS[step] && h("nav.steps", {}, h("b", {}, project), steps), (current = screen));
    await screen.refresh?.();
  })();
  if (said.hasChildNodes()) show(main, said);
}

// Another tab, or a job, may have changed the project.
const refresh = () => current?.refresh?.();
events.addEventListener("ended", refresh);
addEventListener("focus", () => current?.changes && refresh());
addEventListener("hashchange", route);
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.target.type !== "file" && event.preventDefault());
await Promise.all([poll(), document.fonts.load("1em kai")]);
await route();
