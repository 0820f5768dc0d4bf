// Turns clicks and drags into settings. The dragged point moves at once; the rest of the picture
// follows when the server answers. One change is under way at a time, so none queue up.

const REACH = 13;
// Small, so that there is still room to add a point inside a cloud.
const POINT_REACH = 6;
const DRAG_THRESHOLD = 3;
const PATIENCE_MILLISECONDS = 3000;
const HINT = "Click to add a point, drag to move, Shift-click to remove";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const isEditable = (scene) => scene.marks.some((mark) => mark.ids?.length);

class Editor {
  constructor(parent) {
    this.root = parent.appendChild(document.createElement("div"));
    this.root.className = "editor";
    this.root.innerHTML = `<svg class="picture" role="group" font-size="15"></svg>
      <div class="bar"></div>
      <div class="bar"><span class="hint"></span><button>Save figure</button></div>`;
    const [svg, playerBar, bar] = this.root.children;
    [this.svg, this.hint] = [svg, bar.firstChild];
    this.player = new Player(playerBar, () => this.draw());
    bar.lastChild.onclick = () => saveSvg(svg, this.data.name);
    svg.onpointerdown = (event) => this.press(event);
    svg.onpointermove = (event) => this.move(event);
    svg.onpointerup = svg.onpointercancel = (event) => this.release(event);
    svg.onkeydown = (event) => this.nudge(event);
    this.resizing = new ResizeObserver(() => this.root.clientWidth !== this.width && this.draw());
    this.resizing.observe(this.root);
  }

  update({ data, setStateValue }) {
    Object.assign(this, { data, setStateValue });
    if (data.answers === this.sent?.serial) this.sent = null;
    if (!this.sent && !this.drag) {
      const edits = data.edits.split("~").filter(Boolean);
      this.edits = new Map(edits.map((edit) => [parseInt(edit), edit]));
      this.held = null;
    }
    const editable = data.scenes.some(isEditable);
    this.svg.classList.toggle("editable", editable);
    this.svg.setAttribute("aria-label", data.name.replaceAll("-", " "));
    this.hint.textContent = editable ? HINT : "";
    this.player.load(data.losses);
    if (this.drag?.unsent) this.send(this.drag.unsent, false);
    this.draw();
  }

  draw() {
    const { scenes, columns, height, losses } = this.data;
    const width = (this.width = this.root.clientWidth);
    if (!width) return;
    const style = getComputedStyle(this.root);
    const [ink, paper, border] = ["text", "background", "border"].map((name) =>
      style.getPropertyValue(`--st-${name}-color`),
    );
    const theme = { ink, paper, border };
    if (this.held) this.showHeld();
    const focused = this.root.getRootNode().activeElement?.dataset.handle;
    this.svg.replaceChildren();
    this.svg.setAttribute("font-family", style.fontFamily);
    add(this.svg, "rect", { width: "100%", height: "100%", fill: paper });
    const pitch = (width + GAP) / columns;
    this.panels = scenes.map((scene, i) => {
      const top = Math.floor(i / columns) * (height + GAP);
      const left = (i % columns) * pitch;
      return panelOf(scene, left, top, pitch - GAP, height, this.drag?.panel.scale);
    });
    for (const panel of this.panels) {
      const box = drawPanel(this.svg, panel, theme, this.player.step);
      if (isEditable(panel.scene)) this.ringEdits(box, panel, theme);
    }
    let bottom = this.panels.at(-1).top + height;
    bottom += drawLegend(this.svg, scenes, bottom, width, theme);
    if (losses.length) {
      drawLosses(this.svg, losses, this.player.step, bottom + 2, width, theme);
      bottom += LOSS_HEIGHT + GAP;
    }
    this.svg.setAttribute("width", width);
    this.svg.setAttribute("height", bottom);
    if (focused) this.svg.querySelector(`[data-handle="${focused}"]`)?.focus();
  }

  // An audience must be able to find the points that were added or moved.
  ringEdits(box, panel, theme) {
    for (const edit of this.edits.values()) {
      const place = edit.split("_").slice(1).map(Number);
      if (!place.length) continue;
      const [cx, cy] = panel.toPixels(place);
      add(box, "circle", { cx, cy, r: 6, fill: "none", stroke: theme.ink, "stroke-width": 1.5 });
    }
  }

  // Keep the dragged point under the pointer, although the server's picture is a moment old.
  showHeld() {
    const { id, handle, place } = this.held;
    for (const mark of this.data.scenes.flatMap((scene) => scene.marks)) {
      const index = handle ? (mark.handle === handle ? 0 : -1) : (mark.ids?.indexOf(id) ?? -1);
      if (index >= 0) mark.points[index] = place;
    }
  }

  // The panel under the pointer (or `panel`), and the pointer's pixel within it.
  locate(event, panel) {
    const box = this.svg.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    panel ??= this.panels.find(
      (p) => x >= p.left && x <= p.left + p.width && y >= p.top && y <= p.top + p.height,
    );
    return panel && { panel, pixel: [x - panel.left, y - panel.top] };
  }

  // The nearest dot within reach that answers to the pointer. Probes and picks come before points.
  target({ panel, pixel }) {
    let best = null;
    for (const mark of panel.scene.marks) {
      const first = mark.handle || mark.picks?.length;
      if (!first && !mark.ids?.length) continue;
      mark.points.forEach((point, i) => {
        const [x, y] = panel.toPixels(point);
        const distance = Math.hypot(x - pixel[0], y - pixel[1]);
        const rank = distance - (first ? REACH : 0);
        if (distance <= (first ? REACH : POINT_REACH) && (!best || rank <= best.rank)) {
          best = { rank, handle: mark.handle, id: mark.ids[i], pick: mark.picks[i] };
        }
      });
    }
    return best;
  }

  press(event) {
    const at = this.locate(event);
    if (!at || event.button) return;
    const target = this.target(at);
    if (target?.pick !== undefined) return this.send({ pick: target.pick }, true);
    if (!target && (!isEditable(at.panel.scene) || event.shiftKey)) return;
    const isNewEdit = !target?.handle && !this.edits.has(target?.id);
    if (isNewEdit && this.edits.size >= this.data.limits.edits) {
      this.hint.textContent = `A link holds ${this.data.limits.edits} edits. Reset clears them.`;
      return;
    }
    if (event.shiftKey && !target.handle) return this.remove(target.id);
    this.svg.setPointerCapture(event.pointerId);
    const added = { id: Math.min(0, ...this.edits.keys()) - 1, moved: true };
    this.drag = { ...at, ...(target ?? added) };
    if (!target) this.send(this.put(this.drag, at.pixel), false);
  }

  move(event) {
    const at = this.locate(event, this.drag?.panel);
    if (!this.drag) {
      const target = at && this.target(at);
      const idle = at && isEditable(at.panel.scene) ? "crosshair" : "default";
      this.svg.style.cursor = !target ? idle : target.pick === undefined ? "grab" : "pointer";
      return;
    }
    const [x, y] = this.drag.pixel;
    this.drag.moved ||= Math.hypot(at.pixel[0] - x, at.pixel[1] - y) > DRAG_THRESHOLD;
    if (!this.drag.moved) return;
    this.send(this.put(this.drag, at.pixel), false);
    this.draw();
  }

  release(event) {
    const drag = this.drag;
    this.drag = null;
    if (drag?.moved) this.send(this.put(drag, this.locate(event, drag.panel).pixel), true);
  }

  nudge(event) {
    const [handle, arrow] = [event.target.dataset.handle, ARROWS[event.key]];
    if (!handle || !arrow) return;
    event.preventDefault();
    const markIn = (panel) => panel.scene.marks.find((mark) => mark.handle === handle);
    const panel = this.panels.find(markIn);
    const pixel = panel.toPixels(markIn(panel).points[0]).map((v, i) => v + 10 * arrow[i]);
    this.send(this.put({ panel, handle }, pixel), true);
    this.draw();
  }

  remove(id) {
    if (id < 0) this.edits.delete(id);
    else this.edits.set(id, String(id));
    this.send(this.editsSetting(), true);
  }

  // Put a point or a probe at a pixel, kept inside its panel. Returns the setting that says so.
  put({ panel, id, handle }, [x, y]) {
    const [edge, limit] = [EDGE + 1, this.data.limits.coordinate];
    const place = panel
      .toPlane([clamp(x, edge, panel.width - edge), clamp(y, edge, panel.height - edge)])
      .map((value) => Number(clamp(value, -limit, limit).toFixed(3)));
    this.held = { id, handle, place };
    if (handle) return { [handle]: place.join("_") };
    this.edits.set(id, [id, ...place].join("_"));
    return this.editsSetting();
  }

  editsSetting() {
    return { edits: [...this.edits.values()].join("~") };
  }

  send(settings, finished) {
    const waiting = this.sent && Date.now() - this.sent.time < PATIENCE_MILLISECONDS;
    if (this.drag) this.drag.unsent = waiting ? settings : null;
    if (waiting && !finished) return;
    this.sent = { serial: Math.random().toString(36), time: Date.now() };
    this.setStateValue("change", { settings, finished, serial: this.sent.serial });
  }

  close() {
    clearInterval(this.player.timer);
    this.resizing.disconnect();
    this.root.remove();
  }
}

const editors = new WeakMap();

export default function (component) {
  const parent = component.parentElement;
  if (!editors.has(parent)) editors.set(parent, new Editor(parent));
  editors.get(parent).update(component);
  return () => {
    editors.get(parent)?.close();
    editors.delete(parent);
  };
}
