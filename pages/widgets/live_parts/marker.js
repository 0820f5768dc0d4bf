// Boxes on a recording: drawn, moved, resized and labelled.

const SMALLEST_BOX_PIXELS = 4;
const GRIPS = ["n", "s", "w", "e", "nw", "ne", "sw", "se"];

// A box is known by where it lies, so one that is not stored yet can already be changed.
const placeOf = (box) => box && JSON.stringify([box.start, box.end, box.band]);

class Marker extends Viewer {
  selected = null;
  dragged = null;
  // For new boxes. Selecting a box leaves it alone, or a call could become background.
  lastTyped = "";

  constructor(parent) {
    super(parent);
    this.label = element("input", {
      placeholder: "Such as my frog",
      maxLength: 200,
      ariaLabel: "Label",
    });
    this.label.setAttribute("list", "labels");
    this.label.onchange = () => this.labelChosen();
    this.label.onkeydown = (event) => {
      if (event.key === "Enter") this.takeKeys();
    };
    this.labelTitle = element("span");
    this.labels = element("datalist", { id: "labels" });
    this.remove = button("Delete", "Delete the selected box", () => this.removeSelected());
    this.undo = button("Undo", "Undo the last change", () => this.send("undo"), "Z");
    this.bar.append(
      element("label", {}, this.labelTitle, this.label),
      this.remove,
      this.undo,
      this.labels,
    );
    this.stage.onpointerdown = (event) => this.grab(event);
  }

  update(before) {
    super.update(before);
    const { file, label, colours } = this.data;
    if (file !== before?.file) {
      this.selected = null;
      this.label.value = this.lastTyped = label;
    }
    this.labels.replaceChildren(
      ...Object.keys(colours).map((value) => element("option", { value })),
    );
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
      ...super.keys(),
      Delete: () => this.removeSelected(),
      Backspace: () => this.removeSelected(),
      Escape: () => this.select(null),
    };
  }

  // A label that is typed, or Delete, must never change a box that is out of sight.
  look(changes, delay) {
    super.look(changes, delay);
    if (this.chosen && !this.inSight(this.chosen)) this.select(null);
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
      const narrowest = ((SMALLEST_BOX_PIXELS / this.stage.clientWidth) * this.view.seconds) / 2;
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
      times = times.map(
        (time) => time + clamp(to.time - from.time, -box.start, duration - box.end),
      );
      band = band.map(
        (hertz) => hertz + clamp(to.hertz - from.hertz, -band[0], tops.at(-1) - band[1]),
      );
    }
    const [start, end] = times.map((time) => Number(time.toFixed(4))).sort((a, b) => a - b);
    const label = box ? box.label : this.label.value.trim();
    return { start, end, band: band.map(Math.round).sort((a, b) => a - b), label };
  }

  select(box) {
    this.selected = placeOf(box);
    this.label.value = box ? box.label : this.lastTyped;
    this.draw();
  }

  edit(before, after) {
    this.send("edit", { file: this.data.file, before, after });
    this.select(after);
  }

  labelChosen() {
    const [box, label] = [this.chosen, this.label.value.trim()];
    this.lastTyped = label;
    if (box && box.label !== label) this.edit(box, { ...box, label });
  }

  removeSelected() {
    if (this.chosen) this.edit(this.chosen, null);
  }

  drawnBox(box) {
    const made = super.drawnBox(box);
    if (placeOf(box) === this.selected) {
      made.classList.add("selected");
      for (const grip of GRIPS) made.appendChild(element("i")).dataset.grip = grip;
    }
    return made;
  }

  draw() {
    super.draw();
    const { duration, canUndo } = this.data;
    const { boxes, chosen } = this;
    this.labelTitle.textContent = chosen ? "This box" : "New boxes";
    this.remove.disabled = !chosen;
    const saving = this.unacknowledged("edit").length || this.unacknowledged("undo").length;
    this.undo.disabled = !canUndo && !saving;
    const count = `${boxes.length} ${boxes.length === 1 ? "box" : "boxes"} in ${clockText(duration)}`;
    const advice = "Drag to draw a box. The wheel or ← → scroll, and Ctrl + wheel or + − zoom.";
    const unnamed = boxes.filter((box) => !box.label).length;
    const unused = unnamed ? `${unnamed} without a label will not be learnt from. ` : "";
    this.status.textContent = `${count}, ${saving ? "saving…" : "all saved."} ${unused}${advice}`;
  }
}

export default Marker.renderer();
