// A drawing pad. Gradio's own needs WebGL, and once drawn on it sends its picture without end.
const canvas = element.querySelector("canvas");
const pen = canvas.getContext("2d");
Object.assign(pen, { lineWidth: 16, lineCap: "round", lineJoin: "round" });

function place(event) {
  const scale = canvas.width / canvas.clientWidth;
  return [event.offsetX * scale, event.offsetY * scale];
}

function drawTo(event) {
  pen.lineTo(...place(event));
  pen.stroke();
  pen.beginPath();
  pen.moveTo(...place(event));
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pen.beginPath();
  pen.moveTo(...place(event));
  drawTo(event);
};
canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && drawTo(event);
canvas.onpointerup = () => trigger("input", { png: canvas.toDataURL().split(",")[1] });
element.querySelector("button").onclick = () => {
  pen.clearRect(0, 0, canvas.width, canvas.height);
  trigger("input", { png: "" });
};
