// The panels that only show: a step's account, the script and the git diff.
/* exported showStep, showScript, showDiff */

/**
 * @param {string} text
 * @param {number} number
 * @param {Place} [place]
 */
function drawSourceLine(text, number, place) {
  const node = el("div", "line");
  node.dataset.number = String(number);
  if (number !== place?.line) return fill(node, el("span", "", coloured(text)));
  // Columns count characters, and a string's indices do not.
  const part = (/** @type {number} */ from, to = Infinity) => coloured([...text].slice(from, to).join(""));
  const [start, end] = [place.column - 1, place.column - 1 + place.length];
  node.classList.add("current");
  return fill(node, el("span", "", part(0, start), el("mark", "", part(start, end)), part(end)));
}

/**
 * @param {string} file
 * @param {Place | undefined} place
 * @param {number} [context] How many lines to show on each side. All, if not given.
 */
function drawSource(file, place, context) {
  const lines = run.sources[file]?.trimEnd().split(/\r?\n/) ?? [];
  const line = place?.line ?? 1;
  const first = context ? Math.max(line - 1 - context, 0) : 0;
  const shown = context ? lines.slice(first, line + context) : lines;
  return el("div", "excerpt", el("div", "place", place ? `${file}:${line}` : file), lines.length
    ? el("div", "code", paged(shown, (text, index) => drawSourceLine(text, first + index + 1, place), line - first))
    : el("p", "empty", t("The folder has no copy of this script.")));
}

/** @param {Row} row */
function drawWaits(row) {
  return el("div", "waits", (row.waited ?? []).flatMap(({ reason, ms }) => {
    const bar = el("i", "");
    bar.style.width = `${Math.min(100, (100 * ms) / Math.max(row.end - row.start, 1))}%`;
    return [el("span", "", t(reason)), el("span", "bar", bar), el("span", "time", duration(ms))];
  }));
}

/** @param {Row} row */
function drawComparison(row) {
  const pictures = { Expected: row.compared?.expected, Actual: pictureOf(row.shot ?? -1), Changes: row.compared?.changes };
  return el("div", "compared", Object.entries(pictures).map(([name, src]) =>
    src && el("figure", "", Object.assign(el("img", ""), { src, alt: t(name) }), el("figcaption", "", t(name)))));
}

/**
 * Links to the graph steps that a row depends on.
 * @param {number} place
 */
function drawDependencies(place) {
  const { after = [], parent } = run.rows[place];
  return el("p", "links", after.map((name) => {
    const other = run.rows.slice(0, place).findLast((row) => row.group && row.parent === parent && row.title === name);
    const link = el("a", other ? toneOf(other) : "", el("i", "sign"), name);
    return Object.assign(link, other && { href: `#step-${other.step}` });
  }));
}

/** @param {number} place */
function showStep(place) {
  const row = run.rows[place];
  const heading = (/** @type {string} */ words) => el("h3", "", t(words));
  const facts = [
    row.step ? t("Step {}", `${row.step}`) : t("Printed"),
    t("at {}", duration(row.start)),
    row.step && row.status !== "running" && t("took {}", duration(row.end - row.start)),
    row.touch && t("Touched {}", row.touch.map(({ x, y }) => `(${x}, ${y})`).join(" → ")),
    ...row.remarks ?? [],
  ];
  const panel = fill(byId("panel-step"),
    el("h2", "", el("i", "sign"), row.group || !row.step ? el("span", "", titleOf(row)) : el("code", "", coloured(row.title))),
    el("p", "aside", facts.filter(Boolean).join(" · ")),
    row.status === "running" && el("div", "problem", t("This step never ended.")),
    row.error && el("div", "problem", el("b", "", row.error.message),
      el("ul", "hints", [...row.error.hints ?? [], row.caught && t("The script went on after this failure.")]
        .map((hint) => hint && el("li", "", hint))),
      row.error.detail && el("pre", "detail", row.error.detail)),
    row.compared && drawComparison(row),
    row.source && drawSource(row.source.file, row.source, 2),
    row.after && [heading("Depends on"), drawDependencies(place)],
    row.waited && [heading("Waited for"), drawWaits(row)],
    row.files && [heading("Files"),
      el("p", "links", row.files.map((href) => Object.assign(el("a", "", decodeURIComponent(href)), { href })))],
    ...logOfMoment(row));
  panel.className = toneOf(row);
  panel.scrollTop = 0;
}

/** @param {Row | undefined} row */
function showScript(row) {
  const current = row?.source?.file ?? run.file;
  const files = new Set([current, run.file, ...Object.keys(run.sources)]);
  const panel = fill(byId("panel-script"), [...files].map((file) => drawSource(file, file === current ? row?.source : undefined)));
  panel.className = row ? toneOf(row) : "";
  reveal(panel, panel.querySelector(".current"));
}

function showDiff() {
  if (!run.diff || byId("diff").hasChildNodes()) return;
  let inHeader = false;
  const lines = run.diff.trimEnd().split(/\r?\n/).map((text) => {
    inHeader = text.startsWith("diff ") || (inHeader && !text.startsWith("@@"));
    const kind = { "+": "added", "-": "removed", "@": "hunk" }[text.charAt(0)] ?? "";
    return { text, kind: inHeader ? "file" : kind };
  });
  fill(byId("diff"), el("div", "excerpt", paged(lines, ({ text, kind }) => el("div", `change ${kind}`, text || " "))));
}
