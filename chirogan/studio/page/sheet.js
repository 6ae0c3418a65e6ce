// A page's photo with a box around each sample. A click chooses one, and a drag marks a new box.

import { h } from "./common.js";

const DRAG = 6; // pixels on the screen

export function sheet(source, samples, chosen, choose, mark) {
  const boxes = samples.map(([key, { box: [left, top, right, bottom], label, doubted, dropped }]) => {
    const size = Math.max(right - left, bottom - top);
    const kinds = [doubted && "doubted", dropped && "dropped", key === chosen && "chosen"].filter(Boolean);
    return h(["g", ...kinds].join("."), {},
      h("rect", { x: left, y: top, width: right - left, height: bottom - top, "data-key": key }),
      h("text", { x: left, y: top, "font-size": size / 2.6, "stroke-width": size / 14 }, label || "?"));
  });
  const band = h("rect");
  const picture = h(`svg.sheet.${chosen ? "marking" : ""}`, {}, h("image", { href: source }), boxes, band);
  const size = ({ target }) => picture.setAttribute("viewBox", `0 0 ${target.naturalWidth} ${target.naturalHeight}`);
  const photo = h("img", { onload: size, src: source });
  if (photo.complete) size({ target: photo });

  let down;
  function boxTo(event) {
    const toPage = picture.getScreenCTM().inverse();
    const [a, b] = [down, event].map((each) => new DOMPoint(each.clientX, each.clientY).matrixTransform(toPage));
    return [Math.min(a.x, b.x), Math.min(a.y, b.y), Math.max(a.x, b.x), Math.max(a.y, b.y)].map(Math.round);
  }
  picture.onpointerdown = (event) => {
    event.preventDefault();
    down = { clientX: event.clientX, clientY: event.clientY, key: event.target.dataset.key };
    picture.setPointerCapture(event.pointerId);
  };
  picture.onpointermove = (event) => {
    if (!picture.hasPointerCapture(event.pointerId)) return;
    const [x, y, right, bottom] = boxTo(event);
    for (const pair of Object.entries({ x, y, width: right - x, height: bottom - y })) band.setAttribute(...pair);
  };
  picture.onpointerup = (event) => {
    if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < DRAG) choose(down.key);
    else mark(boxTo(event));
  };
  return picture;
}
