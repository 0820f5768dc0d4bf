// What the marker and the cards share: messages that are never lost, sound, and keys.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Text is only ever set as text, so a label cannot become markup.
function element(tag, properties = {}, ...children) {
  const { style, ...rest } = properties;
  const made = Object.assign(document.createElement(tag), rest);
  for (const [name, value] of Object.entries(style ?? {})) made.style.setProperty(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

function button(label, title, onclick, key = "") {
  const hint = key && element("kbd", { textContent: key, ariaHidden: "true" });
  return element("button", { type: "button", title, ariaLabel: title, onclick }, label, hint);
}

const percent = (share) => `${100 * share}%`;

// `pending` is what the server has yet to acknowledge: draw it as if it had.
class Live {
  sender = Math.random().toString(36).slice(2);
  serial = 0;
  pending = [];
  audio = new Audio();
  playing = null;

  constructor(parent) {
    this.root = element("div", { className: "live", tabIndex: -1 });
    parent.append(this.root);
    this.listener = (event) => this.keyPressed(event);
    // Streamlit cannot see into a component, and would take a typed "r" for its own shortcut.
    this.root.onkeydown = (event) => {
      if (event.target.matches("input")) event.stopPropagation();
    };
    this.audio.onended = () => this.ended(this.playing);
  }

  // The default export of a component, which Streamlit calls again for all new data.
  static renderer() {
    const mounted = new WeakMap();
    return ({ parentElement, data, setStateValue }) => {
      if (!mounted.has(parentElement)) mounted.set(parentElement, new this(parentElement));
      const live = mounted.get(parentElement);
      live.receive(data, setStateValue);
      document.addEventListener("keydown", live.listener);
      return () => {
        document.removeEventListener("keydown", live.listener);
        live.audio.pause();
      };
    };
  }

  receive(data, setStateValue) {
    const before = this.data;
    Object.assign(this, { data, setStateValue });
    if (data.acknowledged.sender === this.sender) {
      this.pending = this.pending.filter(({ serial }) => serial > data.acknowledged.serial);
    }
    if (this.playing && data.sound?.serial === this.playing.serial && !this.playing.sound) {
      this.playing.sound = data.sound;
      this.audio.src = data.sound.source;
      this.audio.play().then(
        () => this.follow(this.playing),
        () => {},
      );
    }
    this.update(before);
    if (before && data.address !== before.address) this.reconnected();
    this.draw();
  }

  send(kind, fields = {}) {
    this.pending.push({ kind, serial: ++this.serial, ...fields });
    this.post();
  }

  post() {
    const { sender, data, pending } = this;
    this.setStateValue("outbox", { sender, to: data.address, messages: [...pending] });
  }

  // The server has begun a new session, which took none of the messages to the old one.
  reconnected() {
    if (this.pending.length) this.post();
  }

  unacknowledged(kind) {
    return this.pending.filter((message) => message.kind === kind);
  }

  play(fields) {
    this.audio.pause();
    this.send("play", fields);
    this.playing = { serial: this.serial, ...fields };
    this.draw();
  }

  stop() {
    this.audio.pause();
    this.playing = null;
    this.draw();
  }

  ended() {
    this.stop();
  }

  follow(playing) {
    if (!playing?.sound || playing !== this.playing) return;
    this.playhead(playing.sound.start + this.audio.currentTime / playing.sound.slowdown);
    requestAnimationFrame(() => this.follow(playing));
  }

  // Keys work without a click first, but never while something else on the page wants them.
  keyPressed(event) {
    const target = event.composedPath()[0];
    const typing = target.closest?.("input, textarea, select, [role=dialog], [role=listbox]");
    if (typing || event.altKey || !this.root.isConnected) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const control = target.closest?.("button, a, summary, [role=slider]");
    const itsOwn = this.root.contains(target) ? key === "Enter" : !/^[a-z]$/.test(key);
    if (control && itsOwn) return;
    if ((event.ctrlKey || event.metaKey) && key !== "z") return;
    const act = key === "z" ? () => this.send("undo") : this.keys()[key];
    if (!act) return;
    event.preventDefault();
    // A key that is held down must not answer for sounds that nobody heard.
    if (!event.repeat || key.startsWith("Arrow")) act();
  }

  takeKeys() {
    this.root.focus({ preventScroll: true });
  }
}
