// A page of spectrograms, each waiting for an answer.

const SIGNS = { confirmed: "✓", rejected: "✕", unsure: "?", relabelled: "✎", target: "♪" };

class Cards extends Live {
  focus = 0;
  autoplay = false;
  relabelling = null;

  constructor(parent) {
    super(parent);
    this.bar = element("div", { className: "bar" });
    this.grid = element("div", { className: "grid", role: "list" });
    this.foot = element("div", { className: "bar foot" });
    this.labels = element("datalist", { id: "labels" });
    this.head = element("div", { className: "playhead" });
    this.root.onpointerdown = () => {
      this.pressed = true;
      const release = () =>
        setTimeout(() => {
          this.pressed = false;
          this.draw();
        });
      for (const end of ["pointerup", "pointercancel"])
        addEventListener(end, release, { once: true });
    };
    this.root.append(this.bar, this.grid, this.foot, this.labels);
  }

  update(before) {
    const { deck, first, cards, undone, labels } = this.data;
    if (deck !== before?.deck || first !== before?.first) {
      this.focus = Math.max(
        cards.findIndex((card) => !this.answerOf(card).answer),
        0,
      );
      this.relabelling = this.playing = null;
      this.audio.pause();
      this.takeKeys();
      if (this.autoplay && undone === undefined) this.playCard();
    }
    if (undone !== undefined) this.focus = clamp(undone - first, 0, cards.length - 1);
    this.labels.replaceChildren(...labels.map((value) => element("option", { value })));
    // In a low window, the keys would answer for a card that is out of sight.
    if (before && (first !== before.first || undone !== undefined))
      requestAnimationFrame(() => this.showFocus());
  }

  answerOf(card) {
    const own = (sent) => sent.deck === this.data.deck && sent.card === card.number;
    return this.unacknowledged("answer").findLast(own) ?? card;
  }

  // None while the focus rests on "Next", or while the next page is on its way.
  get card() {
    return this.unacknowledged("page").length ? undefined : this.data.cards[this.focus];
  }

  keys() {
    const columns = getComputedStyle(this.grid).gridTemplateColumns.split(" ").length;
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    return Object.fromEntries([
      ...Object.entries(moves).map(([key, step]) => [key, () => this.moveTo(this.focus + step)]),
      ...this.data.choices.map(({ key, answer }) => [key.toLowerCase(), () => this.choose(answer)]),
      [" ", () => (this.playing ? this.stop() : this.playCard())],
      ["Enter", () => this.turn(1)],
    ]);
  }

  moveTo(index, play = this.autoplay) {
    this.focus = clamp(index, 0, this.data.cards.length);
    this.relabelling = null;
    if (play && this.card) this.playCard();
    else this.stop();
    this.showFocus();
  }

  showFocus() {
    (this.grid.children[this.focus] ?? this.foot).scrollIntoView({ block: "nearest" });
  }

  playCard() {
    if (this.card) this.play({ deck: this.data.deck, card: this.card.number });
  }

  choose(answer, instead = "") {
    if (!this.card) return;
    if (answer === "relabelled" && !instead) {
      this.relabelling = this.pressed = null;
      this.draw();
      this.askLabel();
      return;
    }
    this.send("answer", { deck: this.data.deck, card: this.card.number, answer, instead });
    this.takeKeys();
    this.moveTo(this.focus + 1);
  }

  askLabel() {
    const box = element("input", { placeholder: "What is it? Then Enter", maxLength: 200 });
    box.ariaLabel = "The right label";
    box.setAttribute("list", "labels");
    box.onkeydown = (event) => {
      if (event.key === "Enter" && box.value.trim()) this.choose("relabelled", box.value.trim());
      if (event.key === "Escape") {
        this.takeKeys();
        this.moveTo(this.focus, false);
      }
    };
    this.relabelling = box;
    this.grid.children[this.focus].append(box);
    box.focus();
  }

  turn(pages) {
    const first = this.data.first + pages * this.data.size;
    if (first >= 0 && first < this.data.total)
      this.send("page", { deck: this.data.deck, card: first });
  }

  playhead(time) {
    const card = this.data.cards.find(({ number }) => number === this.playing.card);
    if (card) this.head.style.left = percent((time - card.start) / (card.end - card.start));
  }

  draw() {
    // New elements would swallow a click that has begun, or a label that is being typed.
    if (this.pressed || this.relabelling) return;
    const { choices, cards, first, total, canUndo, tally } = this.data;
    const undo = button("Undo", "Undo the last answer", () => this.send("undo"), "Z");
    undo.disabled = !canUndo && !this.unacknowledged("answer").length;
    const autoplay = element("input", { type: "checkbox", checked: this.autoplay });
    autoplay.onchange = () => {
      this.autoplay = autoplay.checked;
      this.takeKeys();
      this.moveTo(this.focus);
    };
    const hadKeys = this.root.matches(":focus-within");
    this.bar.replaceChildren(
      button(this.playing ? "Stop" : "Play", "Play or stop", this.keys()[" "], "Space"),
      ...choices.map(({ answer, title, key }) =>
        button(title, title, () => this.choose(answer), key),
      ),
      undo,
      element("span", { className: "gap" }),
      element("label", {}, autoplay, "Play each in turn"),
    );
    this.grid.replaceChildren(...cards.map((card, index) => this.drawCard(card, index)));

    const previous = button("Previous", "Previous page", () => this.turn(-1));
    const next = button("Next", "Next page", () => this.turn(1), "Enter");
    previous.disabled = !first;
    next.disabled = first + cards.length >= total;
    next.classList.toggle("primary", this.focus === cards.length && !next.disabled);
    const saving = this.unacknowledged("answer").length || this.unacknowledged("undo").length;
    const place = `${first + 1} to ${first + cards.length} of ${total.toLocaleString("en")}`;
    this.foot.replaceChildren(
      element("span", { role: "status", textContent: saving ? "Saving…" : tally }),
      element("span", { className: "gap" }),
      element("span", { className: "faint", textContent: place }),
      previous,
      next,
    );
    if (hadKeys) this.takeKeys();
  }

  drawCard(card, index) {
    const { answer, instead } = this.answerOf(card);
    const chosen = this.data.choices.find((choice) => choice.answer === answer);
    const [left, bottom, width, height] = (card.box ?? []).map(percent);
    const picture = element(
      "div",
      { className: "picture", title: "Click to play", onclick: () => this.moveTo(index, true) },
      card.image && element("img", { src: card.image, alt: "Spectrogram" }),
      card.problem && element("p", { textContent: card.problem }),
      card.box && element("div", { className: "outline", style: { left, bottom, width, height } }),
      element("span", { className: "scale", textContent: card.scale }),
      chosen && element("b", { textContent: `${SIGNS[answer]} ${instead || chosen.done}` }),
      this.playing?.card === card.number && this.playing.sound && this.head,
    );
    const answers = this.data.choices.map((choice) =>
      button(SIGNS[choice.answer], `${choice.title}: sound ${card.number + 1}`, () => {
        this.focus = index;
        this.choose(choice.answer);
      }),
    );
    const className = `card ${answer} ${index === this.focus ? "focus" : ""}`;
    return element(
      "div",
      { className, role: "listitem" },
      picture,
      element(
        "div",
        { className: "line" },
        element("strong", { textContent: card.title }),
        ...answers,
      ),
      element("div", { className: "caption faint", textContent: card.caption, title: card.hint }),
    );
  }
}

export default Cards.renderer();
