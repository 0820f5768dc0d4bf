// Steps through a fit in the browser, beside its loss.

const STEP_MILLISECONDS = 450;
const LOSS_HEIGHT = 96;

// The axis is logarithmic: the first step gains so much that it would flatten the others.
function drawLosses(svg, losses, step, top, width, theme) {
  const logs = losses.map((loss) => Math.log(Math.max(loss, losses[0] * 1e-6, 1e-12)));
  const [low, high] = [Math.min(...logs), Math.max(...logs)];
  const places = logs.map((log, i) => [
    16 + ((width - 32) * i) / Math.max(logs.length - 1, 1),
    top + LOSS_HEIGHT - 14 - ((LOSS_HEIGHT - 28) * (log - low)) / (high - low || 1),
  ]);
  const frame = { x: 0.5, y: top, width: width - 1, height: LOSS_HEIGHT, rx: 8 };
  add(svg, "rect", { ...frame, fill: theme.paper, stroke: theme.border });
  const line = { fill: "none", "stroke-width": 2.5 };
  add(svg, "polyline", { ...line, points: places.join(" "), stroke: theme.border });
  add(svg, "polyline", { ...line, points: places.slice(0, step + 1).join(" "), stroke: theme.ink });
  add(svg, "circle", { cx: places[step][0], cy: places[step][1], r: 5, fill: theme.ink });
  const label = `Loss ${Number(losses[step].toPrecision(3))} (log scale)`;
  addText(svg, width - 12, top + 22, label, theme, { "text-anchor": "end", "font-weight": 600 });
}

class Player {
  constructor(bar, redraw) {
    bar.innerHTML = `<button class="play">Play</button>
      <button aria-label="Step back">‹</button><button aria-label="Step forward">›</button>
      <input type="range" min="0" aria-label="Step"><output></output>`;
    const [play, back, forward, slider, output] = bar.children;
    Object.assign(this, { bar, redraw, play, slider, output, step: 0, last: 0 });
    play.onclick = () => (this.timer ? this.pause() : this.start());
    back.onclick = () => this.pause(this.step - 1);
    forward.onclick = () => this.pause(this.step + 1);
    slider.oninput = () => this.pause(slider.valueAsNumber);
  }

  // A new fit opens on its last step: the finished picture.
  load(losses) {
    this.bar.hidden = !losses.length;
    if (String(losses) === this.loaded) return;
    this.loaded = String(losses);
    this.slider.max = this.last = Math.max(losses.length - 1, 0);
    this.pause(this.last);
  }

  start() {
    this.play.textContent = "Pause";
    this.show(this.step < this.last ? this.step : 0);
    this.timer = setInterval(
      () => (this.step < this.last ? this.show(this.step + 1) : this.pause()),
      Math.min(STEP_MILLISECONDS, 9000 / this.last),
    );
  }

  pause(step = this.step) {
    this.timer = clearInterval(this.timer);
    this.play.textContent = "Play";
    this.show(step);
  }

  show(step) {
    this.slider.value = this.step = clamp(step, 0, this.last);
    this.output.textContent = `Step ${this.step} of ${this.last}`;
    this.redraw();
  }
}
