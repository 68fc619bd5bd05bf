// The picture of a step, with its marks, and the elements that can be pointed at in it.
/* exported Stage */

/** @type {[string, (flags: number) => unknown][]} The bits are those of `screen::Flags`. */
const STATES = [
  ["tappable", (flags) => flags & 1],
  ["disabled", (flags) => !(flags & 4)],
  ["focused", (flags) => flags & 8],
  ["checked", (flags) => flags & 32],
  ["selected", (flags) => flags & 64],
  ["scrolls", (flags) => flags & 128],
  ["password", (flags) => flags & 256],
  ["field", (flags) => flags & 512],
];

/** @param {number} shot */
function pictureOf(shot) {
  const picture = run.pictures[shot];
  if (typeof picture !== "number") return picture;
  const id = `picture-${picture}`;
  const store = /** @type {HTMLTemplateElement} */ (byId("pictures")).content;
  return (store.getElementById(id) ?? document.getElementById(id))?.getAttribute("src");
}

/** @param {number | undefined} shot */
const treeOf = (shot) => /** @type {Tree | undefined} */ (run.trees[run.shots[shot ?? -1]?.tree ?? -1]);

// A desktop's window or a phone on its side needs the room that the panels have otherwise.
const sizes = Object.values(run.shots).flatMap((shot) => shot?.size ?? []);
document.getElementById("viewer")?.classList.toggle("wide", sizes.filter((size) => size.width > size.height).length * 2 > sizes.length);

/**
 * @param {Box} box
 * @param {string} name
 */
function rectangle([left, top, right, bottom], name) {
  return svg("rect", { class: name, x: left, y: top, width: Math.max(right - left, 0), height: Math.max(bottom - top, 0) });
}

/**
 * A row's screen, in the phone's own coordinates.
 * @param {Row} row
 * @param {boolean} marked
 */
function drawScreen(row, marked) {
  const shot = row.shot ?? -1;
  const size = run.shots[shot]?.size;
  const { width, height } = size ?? { width: 1080, height: 2400 };
  const screen = svg("svg", { class: `screen ${toneOf(row)}`, viewBox: `0 0 ${width} ${height}` });
  screen.style.setProperty("--shape", String(width / height));
  const href = pictureOf(shot);
  if (href) {
    screen.append(svg("image", { href, width, height, preserveAspectRatio: size ? "none" : "xMidYMid" }));
  } else {
    for (const [, , , label, box] of treeOf(shot)?.elements ?? []) {
      const words = svg("text", { x: box[0] + 8, y: (box[1] + box[3]) / 2, "font-size": width / 30 });
      const fitting = Math.max(Math.floor((box[2] - box[0]) / (width / 52)), 0);
      screen.append(rectangle(box, "wire"), fill(words, label.slice(0, fitting)));
    }
  }
  if (!marked || !size) return screen;
  for (const box of row.compared?.regions ?? (row.mark ? [row.mark] : [])) screen.append(rectangle(box, "mark"));
  const touch = row.touch ?? [];
  const radius = Math.min(width, height) / 26;
  if (touch.length > 1) screen.append(svg("polyline", { class: "path", points: touch.map(({ x, y }) => `${x},${y}`).join(" ") }));
  touch.forEach(({ x, y }, index) => screen.append(svg("circle", { class: "touch", cx: x, cy: y, r: index ? radius / 2 : radius })));
  return screen;
}

/**
 * Lays the expected picture over the actual one, as far as a slider says.
 * @param {SVGSVGElement} screen
 * @param {string} href
 */
function drawSlider(screen, href) {
  const { width, height } = screen.viewBox.baseVal;
  const expected = svg("image", { class: "expected", href, width, height, preserveAspectRatio: "none" });
  const seam = svg("line", { class: "seam", y2: height });
  screen.querySelector("image")?.after(expected, seam);
  const slider = Object.assign(el("input", ""), { type: "range", value: "50", ariaLabel: t("Expected") });
  slider.oninput = () => {
    expected.style.clipPath = `inset(0 ${100 - slider.valueAsNumber}% 0 0)`;
    seam.style.translate = `${(width * slider.valueAsNumber) / 100}px`;
  };
  slider.dispatchEvent(new Event("input"));
  return [t("Expected"), slider, t("Actual")];
}

class Stage {
  /** @type {number | undefined} */
  #shot;
  /** @type {SVGSVGElement | undefined} */
  #screen;
  /** @type {SVGElement | undefined} */
  #outline;
  /** The element that was clicked, and is shown when nothing is pointed at. */
  #kept = -1;
  #caption = "";
  #inspector = el("div", "inspector");
  #elements = el("div", "elements");

  /** @param {() => void} openElements */
  constructor(openElements) {
    const glass = byId("glass");
    glass.onpointermove = (event) => this.#point(this.#elementAt(event));
    glass.onpointerleave = this.#elements.onpointerleave = () => this.#point(this.#kept);
    glass.onclick = (event) => {
      this.#kept = this.#elementAt(event);
      if (this.#kept >= 0) openElements();
      this.#point(this.#kept);
    };
    fill(byId("panel-tree"), this.#inspector, this.#elements);
  }

  /** @param {number} place */
  show(place) {
    const own = run.rows[place];
    // A block is best known by the screen that it ended on.
    let last = place;
    while (own.group && last + 1 < run.rows.length && blocksAround(last + 1).includes(place)) last++;
    while (last > 0 && run.rows[last].shot === undefined) last--;
    const row = run.rows[last];
    this.#shot = row.shot;
    this.#kept = -1;
    this.#screen = row.shot === undefined ? undefined : drawScreen(row, row === own);
    const tree = treeOf(row.shot);
    if (!pictureOf(row.shot ?? -1)) this.#caption = t(tree ? "No picture: drawn from the elements" : "No picture");
    else if (last < place) this.#caption = t("The last screen seen before this step");
    else this.#caption = tree?.activity ?? "";
    this.#screen?.querySelector("image")?.addEventListener("error", () => {
      if (this.#shot === row.shot) fill(byId("caption"), (this.#caption = t("This picture is in the run’s folder")));
    });
    const expected = row === own && row.compared?.expected;
    fill(byId("slider"), expected && this.#screen && drawSlider(this.#screen, expected));
    fill(byId("glass"), this.#screen);
    this.#point(-1);
  }

  listElements() {
    const tree = treeOf(this.#shot);
    const file = `screens/${String(this.#shot).padStart(4, "0")}.json`;
    const isPartial = run.shots[this.#shot ?? -1] && !tree?.named;
    fill(this.#elements,
      !tree && el("p", "aside", t("This screen’s elements are not in this file.")),
      isPartial && el("p", "aside", t("For every target, run this in the run’s folder:"), " ",
        el("code", "", `tapline ui --device capture:${file}`)),
      paged(tree?.elements ?? [], ([depth, kind, id, label], index) => {
        const node = el("button", "element", el("span", "kind", kind), id && el("span", "id", `#${id}`),
          label && el("span", "string", `"${label}"`));
        node.value = String(index);
        node.style.setProperty("--depth", String(Math.min(depth, 24)));
        node.onpointerenter = node.onfocus = () => this.#point(index);
        node.onclick = () => this.#point((this.#kept = index));
        return node;
      }, this.#kept));
    this.#point(this.#kept);
    reveal(this.#elements, this.#elements.querySelector(".pointed"));
  }

  /**
   * The smallest element under the pointer, those with a target first.
   * @param {MouseEvent} event
   */
  #elementAt(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.#screen?.getScreenCTM()?.inverse());
    let best = { index: -1, cost: Infinity };
    treeOf(this.#shot)?.elements.forEach(([, , , label, [left, top, right, bottom], , target], index) => {
      const cost = (right - left) * (bottom - top) + (target || label ? 0 : 1e9);
      if (x >= left && x < right && y >= top && y < bottom && cost <= best.cost) best = { index, cost };
    });
    return best.index;
  }

  /** @param {number} index */
  #point(index) {
    const tree = treeOf(this.#shot);
    const element = tree?.elements[index];
    this.#outline?.remove();
    this.#elements.querySelector(".pointed")?.classList.remove("pointed");
    if (!element) {
      fill(byId("caption"), this.#caption);
      fill(this.#inspector, el("p", "aside", t("Point at the picture or at an element to see its target. Click to keep it.")));
      return;
    }
    const [, kind, , , box, flags, target] = element;
    this.#outline = this.#screen?.appendChild(rectangle(box, "outline"));
    this.#elements.querySelector(`[value="${index}"]`)?.classList.add("pointed");
    const states = STATES.filter(([, holds]) => holds(flags)).map(([name]) => t(name));
    fill(byId("caption"), target ? el("code", "", coloured(target)) : kind);
    fill(this.#inspector,
      el("div", "target", target
        ? [el("code", "", coloured(target)), copier(el("button", "copy", t("Copy")))]
        : el("span", "", tree.named ? t("No target singles this out.") : kind)),
      el("p", "aside", [kind, `[${box.join(", ")}]`, ...states].join(" · ")));
  }
}
