// A drawing pad.

import { button, h } from "./common.js";

const SIDE = 400;

/** `width` is the pen's, in a glyph of 128 pixels. `changed` is called after each stroke. */
export function pad(width, changed = () => {}) {
  const canvas = h("canvas", { width: SIDE, height: SIDE });
  const pen = canvas.getContext("2d");
  Object.assign(pen, { lineWidth: (width * SIDE) / 128, lineCap: "round", lineJoin: "round" });
  let blank = true;

  const place = (event) => [event.offsetX, event.offsetY].map((each) => (each * SIDE) / canvas.clientWidth);
  function startAt(event) {
    pen.beginPath();
    pen.moveTo(...place(event));
  }
  function drawTo(event) {
    pen.lineTo(...place(event));
    pen.stroke();
    startAt(event);
    blank = false;
  }
  function wipe() {
    pen.clearRect(0, 0, SIDE, SIDE);
    blank = true;
    changed();
  }
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    startAt(event);
    drawTo(event);
  };
  canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && drawTo(event);
  canvas.onpointerup = () => changed();

  const element = h("div", {}, canvas, button("wipe", wipe));
  element.picture = async () => {
    if (blank) throw { key: "draw_something" };
    return new Promise((done) => canvas.toBlob(done));
  };
  return element;
}
