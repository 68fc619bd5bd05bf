// The device log: a step's own lines, and the whole with its filters.
/* exported logOfMoment, LogPanel */

const LEVELS = "VDIWEF";
const THREADTIME = /^\d\d-\d\d (\S+) +(\d+) +\d+ ([VDIWEF]) (.*?) *: (.*)$/s;

/** @type {LogLine[]} */
const logLines = run.log.stretches.filter(({ text }) => text).flatMap(({ first, text }) =>
  text.replace(/\r?\n$/, "").split(/\r?\n/).map((line, index) => {
    const [, time = "", pid = "", level = "", tag = "", message = line] = THREADTIME.exec(line) ?? [];
    const app = run.log.processes[pid] ?? (pid && t("process {}", pid));
    return { number: first + index, text: line, time, level, tag, message, app };
  }));

/**
 * @param {LogLine} line
 * @param {Row} row
 */
const isOfMoment = (line, row) => line.number >= row.log_from && line.number < (row.log_to ?? Infinity);

/** @param {LogLine} line */
function drawLogLine(line, classes = "") {
  const node = el("div", `entry level-${line.level} ${classes}`, el("span", "when", line.time), el("b", "", line.level),
    el("span", "", line.tag && el("span", "who", `${line.tag} `), line.message));
  node.title = printable(line.app);
  return node;
}

function wholeLogLink() {
  return run.log.link && Object.assign(el("a", "", t("Open the whole log")), { href: run.log.link });
}

/** @param {Row} row */
function logOfMoment(row) {
  const lines = logLines.filter((line) => isOfMoment(line, row));
  const missing = Math.min(row.log_to ?? Infinity, run.log.lines) - row.log_from - lines.length;
  // What led to a failure was often logged just before its step began.
  const before = row.error ? logLines.filter(({ number }) => number < row.log_from && number >= row.log_from - 4) : [];
  return [
    before.length > 0 && [el("h3", "", t("Logged just before")), el("div", "log", before.map((line) => drawLogLine(line)))],
    el("h3", "", t("Log of this moment")),
    lines.length > 0 && el("div", "log", paged(lines, (line) => drawLogLine(line), row.error ? lines.length : 0, 60)),
    missing > 0 && el("p", "aside", t("{} lines are left out", missing), " · ", wholeLogLink()),
    lines.length === 0 && missing <= 0 && el("p", "aside", t(run.log.link ? "Nothing was logged." : "This run has no log.")),
  ];
}

class LogPanel {
  /** @type {Row | undefined} */
  #row;

  constructor() {
    const rank = (/** @type {string} */ app) => (run.apps.includes(app) ? 0 : app.includes(".") ? 1 : 2);
    const apps = [...new Set(logLines.map((line) => line.app))].filter(Boolean);
    for (const app of apps.sort((a, b) => rank(a) - rank(b) || a.localeCompare(b))) {
      byId("log-app").append(Object.assign(el("option", "", app), { value: app }));
    }
    for (const id of ["log-search", "log-level", "log-app"]) byId(id).oninput = byId(id).onchange = () => this.show(this.#row);
  }

  /** @param {Row | undefined} row */
  show(row) {
    this.#row = row;
    const words = control("log-search").value.toLowerCase();
    const least = LEVELS.indexOf(control("log-level").value);
    const app = control("log-app").value;
    const lines = logLines.filter((line) =>
      LEVELS.indexOf(line.level) >= least && (!app || line.app === app) && line.text.toLowerCase().includes(words));
    fill(byId("log-summary"), t("{} of {} lines", lines.length, run.log.lines), logLines.length < run.log.lines &&
      [" · ", t("The log is too long for this file, which keeps what is near the failure and the end."), " ", wholeLogLink()]);
    const found = lines.findIndex((line) => line.number >= (row?.log_from ?? 0));
    const around = found < 0 ? lines.length - 1 : found;
    const box = fill(byId("log-lines"), paged(lines, (line, index) => {
      const gap = lines.length === logLines.length ? line.number - (lines[index - 1]?.number ?? -1) - 1 : 0;
      const classes = `${row && isOfMoment(line, row) ? "moment" : ""} ${index === around ? "anchor" : ""}`;
      return [gap > 0 && el("p", "gap", t("{} lines are left out", gap)), drawLogLine(line, classes)];
    }, around));
    reveal(box, box.querySelector(".anchor"));
  }
}
