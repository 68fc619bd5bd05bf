// A list that draws only what is in view, so that its length does not matter.
/* exported LongList */

class LongList {
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  #track = el("div", "track");
  #count = 0;
  #current = -1;

  /**
   * @param {HTMLElement} box
   * @param {"top" | "left"} edge
   * @param {number} pitch The pixels from one item to the next.
   * @param {(index: number) => HTMLElement} draw
   */
  constructor(box, edge, pitch, draw) {
    this.box = box;
    this.edge = edge;
    this.pitch = pitch;
    this.draw = draw;
    box.append(this.#track);
    box.addEventListener("scroll", () => this.#update());
    new ResizeObserver(() => this.#update()).observe(box);
  }

  /** @param {number} count */
  reset(count) {
    this.#count = count;
    this.#drawn.clear();
    fill(this.#track).style[this.edge === "top" ? "height" : "width"] = `${count * this.pitch}px`;
    this.#update();
  }

  /** @param {number} index */
  select(index) {
    this.#current = index;
    const { start, length } = this.#view();
    const at = index * this.pitch;
    const margin = Math.min(2 * this.pitch, length / 3);
    const wanted = Math.min(Math.max(start, at + this.pitch + margin - length), at - margin);
    if (index >= 0) this.box.scrollTo({ [this.edge]: wanted });
    this.#update();
  }

  #view() {
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.box;
    return this.edge === "top" ? { start: scrollTop, length: clientHeight } : { start: scrollLeft, length: clientWidth };
  }

  #update() {
    const { start, length } = this.#view();
    const first = Math.max(0, Math.floor(start / this.pitch) - 8);
    const end = Math.min(this.#count, Math.ceil((start + length) / this.pitch) + 8);
    for (const [index, node] of this.#drawn) {
      if (index >= first && index < end) continue;
      node.remove();
      this.#drawn.delete(index);
    }
    // Backwards, so that each can be put before its successor and the document keeps the list's order.
    for (let index = end - 1; index >= first; index--) {
      let node = this.#drawn.get(index);
      if (!node) {
        node = this.#track.insertBefore(this.draw(index), this.#drawn.get(index + 1) ?? null);
        node.style[this.edge] = `${index * this.pitch}px`;
        this.#drawn.set(index, node);
      }
      node.ariaSelected = String(index === this.#current);
    }
  }
}
