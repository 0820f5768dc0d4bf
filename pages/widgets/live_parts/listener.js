// A recording with its detections, opened where its timeline was clicked.

class Listener extends Viewer {
  mostTimes = 6;

  constructor(parent) {
    super(parent);
    this.stage.title = "Click to play from here.";
    this.stage.onclick = (event) => this.playFrom(this.pointAt(event).time);
  }

  update(before) {
    super.update(before);
    const { opening, view } = this.data;
    if (opening.id === before?.opening.id) return;
    Object.assign(this, { view, cursor: opening.start });
    this.stop();
    if (!opening.plays) return;
    if (opening.end) this.playPart(opening.start, opening.end, false);
    else this.playFrom(opening.start);
  }

  playFrom(time) {
    this.cursor = time;
    this.playPart(time, this.view.start + this.view.seconds, true);
  }
}

export default Listener.renderer();
