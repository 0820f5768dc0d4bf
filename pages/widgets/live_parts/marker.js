// A long recording to scroll, zoom and play, on which boxes are drawn, moved and labelled.
// The server draws the spectrogram of one view; until the next arrives, the last is stretched.

const SHORTEST_VIEW = 0.05;
const SMALLEST_BOX_PIXELS = 4;
const TIME_STEPS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30];
const HERTZ_STEPS = [100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5];
const GRIPS = ["n", "s", "w", "e", "nw", "ne", "sw", "se"];

function clockText(seconds, digits = 0) {
  const time = Number(seconds.toFixed(digits));
  const [hours, minutes] = [Math.floor(time / 3600), Math.floor(time / 60) % 60];
  const rest = (time % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

function multiples(low, high, steps, most) {
  const step = steps.find((each) => (high - low) / each <= most) ?? steps.at(-1);
  const values = [];
  for (let n = Math.ceil(low / step); n * step < high; n++) values.push(n * step);
  return { step, values };
}

// A box is known by where it lies, so one that is not stored yet can already be changed.
const placeOf = (box) => box && JSON.stringify([box.start, box.end, box.band]);

class Marker extends Live {
  selected = null;
  cursor = null;
  dragged = null;

  constructor(parent) {
    super(parent);
    const zoom = (factor) => () => this.zoom(factor);
    this.playButton = button("Play", "Play or stop", () => this.togglePlay(), "Space");
    this.goTo = element("input", { className: "time", ariaLabel: "Go to time", title: "Go to h:mm:ss" });
    this.goTo.onchange = () => this.goToTyped();
    this.top = element("select", { ariaLabel: "Highest frequency" });
    this.top.onchange = () => {
      this.look({ top: Number(this.top.value) });
      this.takeKeys();
    };
    this.label = element("input", { placeholder: "Such as my frog", maxLength: 200, ariaLabel: "Label" });
    this.label.setAttribute("list", "labels");
    this.label.onchange = () => this.labelChosen();
    this.label.onkeydown = (event) => {
      if (event.key === "Enter") this.takeKeys();
    };
    this.labelTitle = element("span");
    this.labels = element("datalist", { id: "labels" });
    this.remove = button("Delete", "Delete the selected box", () => this.removeSelected());
    this.undo = button("Undo", "Undo the last change", () => this.send("undo"), "Z");
    this.status = element("span", { role: "status", className: "faint" });

    this.image = element("img", { alt: "Spectrogram" });
    this.boxLayer = element("div");
    this.head = element("div", { className: "playhead" });
    this.stage = element("div", { className: "picture stage" }, this.image, this.boxLayer, this.head);
    this.stage.onpointerdown = (event) => this.grab(event);
    this.stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    [this.hertz, this.times] = ["hertz", "times"].map((className) => element("div", { className }));
    this.whole = element("img", { alt: "The whole recording" });
    this.ticks = element("div");
    this.overview = element("div", { className: "picture overview" }, this.whole, this.ticks);
    this.overview.title = "The whole recording. Click or drag to go there.";
    this.overview.onpointerdown = (event) => this.scrub(event);

    this.root.append(
      element(
        "div",
        { className: "bar" },
        this.playButton,
        button("‹", "Earlier", () => this.scroll(-0.8)),
        button("›", "Later", () => this.scroll(0.8)),
        button("−", "Zoom out", zoom(2)),
        button("+", "Zoom in", zoom(0.5)),
        this.goTo,
        this.top,
        element("span", { className: "gap" }),
        element("label", {}, this.labelTitle, this.label),
        this.remove,
        this.undo,
      ),
      element("div", { className: "plot" }, this.hertz, this.stage, this.times, this.overview, this.status),
      this.labels,
    );
  }

  update(before) {
    const { file, view, tops, colours, overview, picture, label } = this.data;
    if (file !== before?.file) {
      Object.assign(this, { view, selected: null, cursor: null, playing: null });
      this.audio.pause();
      this.label.value = label;
      const option = (value) => element("option", { value, textContent: `to ${+(value / 1000).toFixed(1)} kHz` });
      this.top.replaceChildren(...tops.map(option));
      this.takeKeys();
    }
    if (this.whole.src !== overview) this.whole.src = overview;
    if (this.image.src !== picture.source) this.image.src = picture.source;
    this.labels.replaceChildren(...Object.keys(colours).map((value) => element("option", { value })));
  }

  get boxes() {
    let boxes = this.data.boxes;
    const edits = this.unacknowledged("edit").filter(({ file }) => file === this.data.file);
    for (const { before, after } of [...edits, this.dragged ?? {}]) {
      boxes = boxes.filter((box) => placeOf(box) !== placeOf(before)).concat(after ?? []);
    }
    return boxes;
  }

  get chosen() {
    return this.boxes.find((box) => placeOf(box) === this.selected);
  }

  keys() {
    return {
      " ": () => this.togglePlay(),
      ArrowLeft: () => this.scroll(-0.8),
      ArrowRight: () => this.scroll(0.8),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      Delete: () => this.removeSelected(),
      Backspace: () => this.removeSelected(),
      Escape: () => this.select(null),
    };
  }

  // Looking around

  look(changes, delay = 0) {
    const { duration, longest, file } = this.data;
    const view = { ...this.view, ...changes };
    view.seconds = clamp(view.seconds, Math.min(SHORTEST_VIEW, duration), Math.min(longest, duration));
    view.start = clamp(view.start, 0, duration - view.seconds);
    this.view = view;
    clearTimeout(this.timer);
    if (delay) this.timer = setTimeout(() => this.send("view", { file, view }), delay);
    else this.send("view", { file, view });
    this.draw();
  }

  scroll(views, delay) {
    this.look({ start: this.view.start + views * this.view.seconds }, delay);
  }

  zoom(factor, at = 0.5, delay = 0) {
    const { start, seconds } = this.view;
    const wanted = clamp(seconds * factor, SHORTEST_VIEW, this.data.longest);
    this.look({ start: start + at * (seconds - wanted), seconds: wanted }, delay);
  }

  wheel(event) {
    event.preventDefault();
    const { left, width } = this.stage.getBoundingClientRect();
    const pixels = (event.deltaX + event.deltaY) * (event.deltaMode ? 30 : 1);
    if (event.ctrlKey || event.metaKey) this.zoom(1.004 ** pixels, (event.clientX - left) / width, 120);
    else this.scroll(pixels / width, 120);
  }

  scrub(event) {
    const { left, width } = this.overview.getBoundingClientRect();
    const go = ({ clientX }) => {
      const middle = ((clientX - left) / width) * this.data.duration;
      this.look({ start: middle - this.view.seconds / 2 }, 120);
    };
    go(event);
    this.track(this.overview, event, go, () => {});
  }

  goToTyped() {
    const start = this.goTo.value.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
    this.takeKeys();
    this.look(Number.isFinite(start) ? { start } : {});
  }

  track(target, event, move, finish) {
    target.setPointerCapture(event.pointerId);
    target.onpointermove = move;
    target.onpointerup = target.onpointercancel = () => {
      target.onpointermove = target.onpointerup = target.onpointercancel = null;
      finish();
    };
  }

  // Listening

  togglePlay() {
    if (this.playing) return this.stop();
    const { start, seconds } = this.view;
    const inView = (time) => time >= start && time < start + seconds;
    const box = this.chosen;
    if (box && inView((box.start + box.end) / 2)) this.playPart(box.start, box.end, false);
    else this.playPart(this.cursor !== null && inView(this.cursor) ? this.cursor : start, start + seconds, true);
  }

  playPart(start, end, onwards) {
    this.play({ file: this.data.file, start, end, onwards });
  }

  ended(played) {
    if (!played?.onwards || played.end >= this.data.duration - SHORTEST_VIEW) return this.stop();
    this.look({ start: played.end });
    this.playPart(played.end, this.view.start + this.view.seconds, true);
  }

  playhead(time) {
    this.head.hidden = time === null;
    this.head.style.left = percent((time - this.view.start) / this.view.seconds);
  }

  // Boxes

  pointAt(event) {
    const { left, bottom, width, height } = this.stage.getBoundingClientRect();
    const time = this.view.start + clamp((event.clientX - left) / width, 0, 1) * this.view.seconds;
    return { time, hertz: clamp((bottom - event.clientY) / height, 0, 1) * this.view.top };
  }

  grab(event) {
    if (event.button) return;
    const [before, grip] = [event.target.closest(".box")?.box, event.target.dataset.grip];
    event.preventDefault();
    this.takeKeys();
    const from = this.pointAt(event);
    this.select(before);
    const move = (moved) => {
      const distance = Math.hypot(moved.clientX - event.clientX, moved.clientY - event.clientY);
      if (!this.dragged && distance < SMALLEST_BOX_PIXELS) return;
      const after = this.reshaped(before, grip, from, this.pointAt(moved));
      this.dragged = { before, after };
      this.selected = placeOf(after);
      this.draw();
    };
    this.track(this.stage, event, move, () => {
      const after = this.dragged?.after;
      this.dragged = null;
      const narrowest = (SMALLEST_BOX_PIXELS / this.stage.clientWidth) * this.view.seconds / 2;
      if (after && after.end - after.start > narrowest && after.band[1] > after.band[0]) {
        this.edit(before, after);
        if (!before && !after.label) this.label.focus();
      } else {
        if (!before) this.cursor = from.time;
        this.select(before);
      }
    });
  }

  reshaped(box, grip, from, to) {
    const { duration, tops } = this.data;
    let times = box ? [box.start, box.end] : [from.time, to.time];
    let band = box ? [...(box.band ?? [0, this.view.top])] : [from.hertz, to.hertz];
    if (grip) {
      if (/[we]/.test(grip)) times[Number(grip.includes("e"))] = to.time;
      if (/[ns]/.test(grip)) band[Number(grip.includes("n"))] = to.hertz;
    } else if (box) {
      times = times.map((time) => time + clamp(to.time - from.time, -box.start, duration - box.end));
      band = band.map((hertz) => hertz + clamp(to.hertz - from.hertz, -band[0], tops.at(-1) - band[1]));
    }
    const [start, end] = times.map((time) => Number(time.toFixed(4))).sort((a, b) => a - b);
    const label = box ? box.label : this.label.value.trim();
    return { start, end, band: band.map(Math.round).sort((a, b) => a - b), label };
  }

  select(box) {
    this.selected = placeOf(box);
    if (box) this.label.value = box.label;
    this.draw();
  }

  edit(before, after) {
    this.send("edit", { file: this.data.file, before, after });
    this.select(after);
  }

  labelChosen() {
    const [box, label] = [this.chosen, this.label.value.trim()];
    if (box && box.label !== label) this.edit(box, { ...box, label });
  }

  removeSelected() {
    if (this.chosen) this.edit(this.chosen, null);
  }

  // Drawing

  draw() {
    const { picture, duration, colours, canUndo } = this.data;
    const { start, seconds, top } = this.view;
    const across = (from, to, origin = start, span = seconds) => ({
      left: percent((from - origin) / span),
      width: percent((to - from) / span),
    });
    Object.assign(this.image.style, across(picture.start, picture.end), {
      top: percent(1 - picture.top / top),
      height: percent(picture.top / top),
    });
    const [boxes, chosen] = [this.boxes, this.chosen];
    const shade = (box) => ({ "--class": Object.hasOwn(colours, box.label) ? colours[box.label] : "#8A8F98" });
    const shown = boxes.filter((box) => box.end > start && box.start < start + seconds);
    this.boxLayer.replaceChildren(
      ...shown.map((box) => {
        const [low, high] = (box.band ?? [0, top]).map((hertz) => Math.min(hertz / top, 1));
        const style = { ...across(box.start, box.end), ...shade(box), bottom: percent(low), height: percent(high - low) };
        const selected = placeOf(box) === this.selected;
        const made = element("div", { className: `box ${selected ? "selected" : ""}`, style, box });
        made.append(element("span", { textContent: box.label || "No label", className: high > 0.93 ? "inside" : "" }));
        for (const grip of selected ? GRIPS : []) made.appendChild(element("i")).dataset.grip = grip;
        return made;
      }),
    );
    this.ticks.replaceChildren(
      ...boxes.map((box) => element("i", { style: { ...across(box.start, box.end, 0, duration), ...shade(box) } })),
      element("b", { style: across(start, start + seconds, 0, duration) }),
    );
    this.drawAxes();
    if (!this.playing) this.playhead(this.cursor);
    if (!this.goTo.matches(":focus")) this.goTo.value = clockText(start);
    this.top.value = top;
    this.playButton.firstChild.textContent = this.playing ? "Stop" : "Play";
    this.labelTitle.textContent = chosen ? "This box" : "New boxes";
    this.remove.disabled = !chosen;
    const saving = this.unacknowledged("edit").length || this.unacknowledged("undo").length;
    this.undo.disabled = !canUndo && !saving;
    const count = `${boxes.length} ${boxes.length === 1 ? "box" : "boxes"} in ${clockText(duration)}`;
    const advice = "Drag to draw a box. The wheel or ← → scroll, and Ctrl + wheel or + − zoom.";
    this.status.textContent = `${count}${saving ? ", saving…" : ", all saved."} ${advice}`;
  }

  drawAxes() {
    const { start, seconds, top } = this.view;
    const times = multiples(start, start + seconds * 0.98, TIME_STEPS, 10);
    const digits = Math.max(-Math.floor(Math.log10(times.step)), 0);
    const tick = (textContent, style) => element("span", { textContent, style });
    this.times.replaceChildren(
      ...times.values.map((time) => tick(clockText(time, digits), { left: percent((time - start) / seconds) })),
    );
    const hertz = multiples(1, top * 0.97, HERTZ_STEPS, 7).values;
    this.hertz.replaceChildren(...hertz.map((value) => tick(`${value / 1000} kHz`, { bottom: percent(value / top) })));
  }
}

export default Marker.renderer();
