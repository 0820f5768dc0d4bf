// A long recording to scroll, zoom and play, with boxes on it.
// The server draws the spectrogram of one view; until the next arrives, the last is stretched.

const SHORTEST_VIEW = 0.05;
const TIME_STEPS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30];
const HERTZ_STEPS = [100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5];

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

class Viewer extends Live {
  cursor = null;
  mostTimes = 10;

  constructor(parent) {
    super(parent);
    const zoom = (factor) => () => this.zoom(factor);
    this.playButton = button("Play", "Play or stop", () => this.togglePlay(), "Space");
    this.goTo = element("input", {
      className: "time",
      ariaLabel: "Go to time",
      title: "Go to h:mm:ss",
    });
    this.goTo.onchange = () => this.goToTyped();
    this.top = element("select", { ariaLabel: "Highest frequency" });
    this.top.onchange = () => {
      this.look({ top: Number(this.top.value) });
      this.takeKeys();
    };
    this.status = element("span", { role: "status", className: "faint" });
    this.image = element("img", { alt: "Spectrogram" });
    this.head = element("div", { className: "playhead" });
    this.boxLayer = element("div");
    const layers = [this.image, this.boxLayer, this.head];
    this.stage = element("div", { className: "picture stage" }, ...layers);
    this.stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    [this.hertz, this.times] = ["hertz", "times"].map((className) => element("div", { className }));
    this.whole = element("img", { alt: "The whole recording" });
    this.window = element("b");
    this.ticks = element("div");
    const strip = [this.whole, this.ticks, this.window];
    this.overview = element("div", { className: "picture overview" }, ...strip);
    this.overview.title = "The whole recording. Click or drag to go there.";
    this.overview.onpointerdown = (event) => this.scrub(event);

    this.bar = element(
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
    );
    const plot = [this.hertz, this.stage, this.times, this.overview, this.status];
    this.root.append(this.bar, element("div", { className: "plot" }, ...plot));
  }

  update(before) {
    const { file, view, tops, overview, picture } = this.data;
    if (file !== before?.file) {
      Object.assign(this, { view, cursor: null, playing: null });
      this.audio.pause();
      const option = (value) =>
        element("option", { value, textContent: `to ${+(value / 1000).toFixed(1)} kHz` });
      this.top.replaceChildren(...tops.map(option));
      this.takeKeys();
    }
    if (this.whole.src !== overview) this.whole.src = overview;
    if (this.image.src !== picture.source) this.image.src = picture.source;
  }

  get boxes() {
    return this.data.boxes;
  }

  reconnected() {
    this.look({});
  }

  keys() {
    return {
      " ": () => this.togglePlay(),
      ArrowLeft: () => this.scroll(-0.8),
      ArrowRight: () => this.scroll(0.8),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
    };
  }

  // Looking around

  look(changes, delay = 0) {
    const { duration, longest, file } = this.data;
    const view = { ...this.view, ...changes };
    view.seconds = clamp(
      view.seconds,
      Math.min(SHORTEST_VIEW, duration),
      Math.min(longest, duration),
    );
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
    if (event.ctrlKey || event.metaKey)
      this.zoom(1.004 ** pixels, (event.clientX - left) / width, 120);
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

  inSight(box) {
    return box.end > this.view.start && box.start < this.view.start + this.view.seconds;
  }

  pointAt(event) {
    const { left, bottom, width, height } = this.stage.getBoundingClientRect();
    const time = this.view.start + clamp((event.clientX - left) / width, 0, 1) * this.view.seconds;
    return { time, hertz: clamp((bottom - event.clientY) / height, 0, 1) * this.view.top };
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

  // A subclass may offer a `chosen` stretch, which is then played alone.
  togglePlay() {
    if (this.playing) return this.stop();
    const { start, seconds } = this.view;
    const { chosen, cursor } = this;
    const inView = cursor !== null && cursor >= start && cursor < start + seconds;
    if (chosen) this.playPart(chosen.start, chosen.end, false);
    else this.playPart(inView ? cursor : start, start + seconds, true);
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

  // Drawing

  across(from, to, origin = this.view.start, span = this.view.seconds) {
    return { left: percent((from - origin) / span), width: percent((to - from) / span) };
  }

  draw() {
    const { picture, duration } = this.data;
    const { start, seconds, top } = this.view;
    Object.assign(this.image.style, this.across(picture.start, picture.end), {
      top: percent(1 - picture.top / top),
      height: percent(picture.top / top),
    });
    Object.assign(this.window.style, this.across(start, start + seconds, 0, duration));
    this.drawAxes();
    this.drawBoxes();
    if (!this.playing) this.playhead(this.cursor);
    if (!this.goTo.matches(":focus")) this.goTo.value = clockText(start);
    this.top.value = top;
    this.playButton.firstChild.textContent = this.playing ? "Stop" : "Play";
  }

  drawBoxes() {
    const { boxes } = this;
    const shown = boxes.filter((box) => this.inSight(box));
    this.boxLayer.replaceChildren(...shown.map((box) => this.drawnBox(box)));
    const place = (box) => this.across(box.start, box.end, 0, this.data.duration);
    this.ticks.replaceChildren(
      ...boxes.map((box) => element("i", { style: { ...place(box), ...this.shade(box) } })),
    );
  }

  drawnBox(box) {
    const { top } = this.view;
    const [low, high] = (box.band ?? [0, top]).map((hertz) => Math.min(hertz / top, 1));
    const style = {
      ...this.across(box.start, box.end),
      ...this.shade(box),
      bottom: percent(low),
      height: percent(high - low),
    };
    const label = element("span", {
      textContent: box.label || "No label",
      className: high > 0.93 ? "inside" : "",
    });
    return element("div", { className: "box", style, box }, label);
  }

  shade({ label }) {
    const { colours } = this.data;
    return { "--class": Object.hasOwn(colours, label) ? colours[label] : "#8A8F98" };
  }

  drawAxes() {
    const { start, seconds, top } = this.view;
    const times = multiples(start, start + seconds * 0.98, TIME_STEPS, this.mostTimes);
    const digits = Math.max(-Math.floor(Math.log10(times.step)), 0);
    const tick = (textContent, style) => element("span", { textContent, style });
    this.times.replaceChildren(
      ...times.values.map((time) =>
        tick(clockText(time, digits), { left: percent((time - start) / seconds) }),
      ),
    );
    const hertz = multiples(1, top * 0.97, HERTZ_STEPS, 7).values;
    this.hertz.replaceChildren(
      ...hertz.map((value) => tick(`${value / 1000} kHz`, { bottom: percent(value / top) })),
    );
  }
}
