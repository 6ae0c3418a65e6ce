// Words, elements and requests. Whatever a user typed only ever becomes a text node.

const words = await (await fetch("words.json")).json();
export const chinese = (localStorage.language ?? navigator.language).startsWith("zh");
document.documentElement.lang = chinese ? "zh-CN" : "en";

export function say(key, values = {}) {
  const fill = (_, name) => values[name]?.toLocaleString() ?? "";
  return words[key][+chinese].replace(/\{(\w+)\}/g, fill);
}

/** A model of the user's own may have styles that we have no word for. */
export const styleName = (style) => (words[`style_${style}`] ? say(`style_${style}`) : style);

export function sentence({ key, file, style, ...values }) {
  const text = say(key, { ...values, style: style && styleName(style) });
  return file ? say("about_file", { file, text }) : text;
}

const SVG = ["svg", "path", "g", "rect", "text", "image"];

/** An element. `tag` may have classes, as in `p.soft`. */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const space = `http://www.w3.org/${SVG.includes(name) ? "2000/svg" : "1999/xhtml"}`;
  const element = document.createElementNS(space, name);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on") || key === "value") element[key] = value;
    else if (value || value === 0) element.setAttribute(key, value);
  }
  return show(element, ...children);
}

export function show(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export const button = (key, onclick, kind = "") => h(`button.${kind}`, { onclick }, say(key));
export const field = (key, control) => h("label.field", {}, h("span", {}, say(key)), control);
export const png = (data) => `data:image/png;base64,${data}`;

export function select(values, name, value, onchange) {
  const options = values.map((each) => h("option", { value: each }, name(each)));
  return Object.assign(h("select", { onchange }, options), { value });
}

/** A button that opens the files' dialog. Files can also be dropped on it. */
export function chooser(key, take, { kind = "", multiple = false } = {}) {
  function onchange({ target }) {
    const files = [...target.files];
    target.value = "";
    if (files.length) take(files);
  }
  return h(`label.button.chooser.${kind}`, {}, say(key), h("input", { type: "file", multiple, onchange }));
}

const GOOD = ["added", "read_as", "page_read"];

/** A place for messages, beside what they are about. */
export function notice() {
  const element = h("div.said", { role: "status" });
  element.tell = (messages = []) =>
    show(element, messages.map((each) => h(`p.${GOOD.includes(each.key) ? "good" : ""}`, {}, sentence(each))));
  element.trying = (work) => async (...given) => {
    try {
      element.tell();
      await work(...given);
    } catch (error) {
      if (!error.key) throw error;
      element.tell([error]);
    }
  };
  return element;
}

export function address(path, values = {}) {
  const pairs = Object.entries(values).flatMap(([key, value]) => [value ?? []].flat().map((each) => [key, each]));
  return `${path}?${new URLSearchParams(pairs)}`;
}

/** It throws a message if the server refuses, or is gone. */
export async function request(path, values, options) {
  const response = await fetch(address(path, values), options).catch(() => null);
  if (response?.ok) return response;
  throw response?.status === 400 ? await response.json() : { key: response ? "failed" : "gone" };
}

export const get = async (path, values) => (await request(path, values)).json();

export async function post(path, values, body) {
  const headers = { "Content-Type": "application/octet-stream" };
  return (await request(path, values, { method: "POST", headers, body })).json();
}

export function save(file, name) {
  const href = file instanceof Blob ? URL.createObjectURL(file) : file;
  h("a", { href, download: name }).click();
}

/** Calls that come while `work` runs become one further call. */
export function latest(work) {
  let running, again;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}

/** How many characters fit on a line of this element, at a size that can be read. */
export const lineOf = (element) => Math.max(4, Math.min(20, Math.floor(element.clientWidth / 60)));

export function pager(start, size, count, go) {
  if (count <= size) return null;
  const to = (key, place, disabled) => h("button", { disabled, onclick: () => go(place) }, say(key));
  const range = { first: start + 1, last: Math.min(start + size, count), count };
  return h("div.row", {}, to("previous", start - size, !start), to("next", start + size, start + size >= count), h("span.soft", {}, say("range", range)));
}
