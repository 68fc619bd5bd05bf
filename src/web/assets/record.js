// Ties the live screen to the script: recording, checking, running and saving.

const CHECK_AFTER_MS = 250;

class Recorder {
  /** @type {Setup} */
  #setup = pageData();
  #editor = new Editor(() => this.#edited(), (line) => this.#run(line));
  #phone = new Phone({
    picked: (index, event) => this.#picked(index, event),
    boxed: (area, direction, event) => offerBox(area, direction, event, this, () => this.#keepPicture(area, event)),
    progressed: (progress) => this.#progressed(progress),
  });
  /** @type {{file: string, text: string, version?: string}} As it is on disk. */
  #saved = { file: "", text: "" };
  #checking = 0;
  /** @type {string | undefined} Names the run that is going. */
  #ticket;
  /** Its last news may come after its result. */
  #endedTicket = "";
  #isBusy = false;
  /** Whether a list was scrolled since the launch, only to look. */
  hasScrolled = false;

  async start() {
    const clicks = {
      launch: () => this.#launch(), begin: () => this.#launch(), save: () => this.#save(), run: () => this.#run(),
      back: () => this.attempt(() => this.perform("back", {})), home: () => this.attempt(() => this.perform("home", {})),
      up: () => this.#scroll("down"), down: () => this.#scroll("up"), stop: () => ask("stop", { device: this.#phone.device }),
      "tab-script": () => this.#showPanel("script"), "tab-tree": () => this.#showPanel("tree"),
    };
    for (const [id, act] of Object.entries(clicks)) byId(id).onclick = act;
    byId("glass").onwheel = (event) => (event.preventDefault(), Math.abs(event.deltaY) > 20 && this.#scroll(event.deltaY > 0 ? "up" : "down"));
    byId("device").onchange = () => this.#phone.follow();
    byId("file").oninput = () => this.#edited();
    byId("open").onchange = () => this.#choose();
    addEventListener("beforeunload", (event) => this.#isUnsaved() && event.preventDefault());
    addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
      event.preventDefault();
      this.#save();
    });
    this.#phone.follow();
    await this.#open(this.#setup.file);
    if (this.#setup.text) this.#editor.text = this.#setup.text;
    const masked = this.#setup.masked_params.join(", ");
    if (masked) this.#tell(notice("skipped", { message: t("Secret parameters are not stored, so this runs without: {}", masked) }));
    if (this.#setup.runs_at_once) this.#run();
  }

  get #script() {
    const file = control("file").value.trim();
    return { file: /\.(rhai|hon)$/i.test(file) ? file : `${file}.rhai`, text: this.#editor.text };
  }

  #isUnsaved() {
    return this.#script.text !== this.#saved.text;
  }

  /** @param {Child[]} notices */
  #tell(...notices) {
    fill(byId("status"), notices);
  }

  /** @param {string} name */
  #showPanel(name) {
    for (const other of ["script", "tree"]) {
      byId(`tab-${other}`).ariaSelected = String(other === name);
      byId(`panel-${other}`).hidden = other !== name;
    }
  }

  /**
   * One thing at a time, so that a second click cannot land on a screen that the user has not seen.
   * @template T
   * @param {() => Promise<T>} work
   */
  async #alone(work) {
    if (this.#isBusy) throw new Refusal({ message: t("The last step is still going.") });
    document.body.classList.toggle("busy", (this.#isBusy = true));
    return work().finally(() => document.body.classList.toggle("busy", (this.#isBusy = false)));
  }

  /** @param {() => Promise<unknown>} work */
  async attempt(work) {
    await work().catch((error) => (this.#showPanel("script"), this.#tell(explain(error))));
  }

  /** @type {Perform} */
  perform = async (action, values, secret = false) => {
    const done = await this.#alone(() => ask("step", { device: this.#phone.device, action, values, secret }));
    this.hasScrolled &&= !("app" in values) && action !== "swipe";
    this.#showPanel("script");
    this.#editor.add(done.line);
    const hints = done.only_holds_one ? [t("That text has one of your secrets in it.")] : [];
    this.#tell(done.secret && notice("passed", { message: t("The secret is in the project’s .env as {}, and not in the script.", done.secret), hints }));
  };

  /** @param {string} direction The finger's. */
  #scroll(direction) {
    if (this.#isBusy) return;
    this.hasScrolled = true;
    this.attempt(() => this.#alone(() => ask("step", { device: this.#phone.device, action: "swipe", values: { direction } })));
  }

  #launch() {
    this.attempt(async () => {
      /** @type {{apps: string[]}} */
      const { apps } = await this.#alone(() => ask("apps", { device: this.#phone.device }));
      const inFront = apps.filter((app) => app === this.#phone.sight.app);
      await askForApp([...this.#setup.app ? [this.#setup.app] : [], ...inFront, ...apps], this.perform);
    });
  }

  /**
   * @param {number} index
   * @param {MouseEvent} event
   */
  #picked(index, event) {
    const { tree, size } = this.#phone.sight;
    if (this.#isBusy || !size) return;
    if (tree?.elements[index]?.[6]) return offerElement(tree.elements, index, event, this);
    const { x, y } = this.#phone.viewer.placeOf(event);
    const share = (/** @type {number} */ part) => `${Math.round(part * 1000) / 10}%`;
    const isOnScreen = x >= 0 && y >= 0 && x < size.width && y < size.height;
    if (isOnScreen) offerPlace({ x: share(x / size.width), y: share(y / size.height) }, event, this);
  }

  /**
   * @param {Box} area
   * @param {MouseEvent} event
   */
  async #keepPicture(area, event) {
    let resource = "";
    const keep = async (/** @type {string} */ name) => ({ resource } = await this.#alone(() => ask("cut", { device: this.#phone.device, name, area })));
    if (await askForPictureName(keep)) offerPicture(resource, event, this);
  }

  #edited() {
    byId("save").classList.toggle("unsaved", this.#isUnsaved());
    clearTimeout(this.#checking);
    this.#checking = setTimeout(() => this.attempt(() => this.#check()), CHECK_AFTER_MS);
  }

  /** Says whether the script is free of mistakes. */
  async #check() {
    clearTimeout(this.#checking);
    const script = this.#script;
    /** @type {{mistakes: Failure[]}} */
    const { mistakes } = script.text.trim() ? await ask("check", script) : { mistakes: [] };
    if (script.text !== this.#script.text || this.#ticket) return false;
    if (mistakes.length) this.#showFailures("failed", mistakes, {});
    else if (byId("status").querySelector(".failed")) this.#tell();
    return mistakes.length === 0;
  }

  /**
   * @param {string} tone
   * @param {Failure[]} failures
   * @param {Record<number, string>} lines
   * @param {Child} [first]
   */
  #showFailures(tone, failures, lines, first) {
    const lineOf = (/** @type {Failure} */ { trace = [] }) => trace.find(({ file }) => file === this.#script.file)?.line ?? 0;
    /** @type {[number, {tone: string, message?: string}][]} */
    const marks = Object.entries(lines).map(([line, status]) => [Number(line), { tone: status }]);
    this.#editor.mark(marks.concat(failures.toReversed().map((failure) => [lineOf(failure), { tone, message: failure.message }])));
    this.#tell(first, ...failures.map((failure) => {
      const [place] = failure.trace ?? [];
      const where = place && (place.file === this.#script.file ? t("Line {}", place.line) : `${place.file}:${place.line}`);
      const node = notice(tone, { ...failure, message: where ? `${where}: ${failure.message}` : failure.message });
      return Object.assign(node, { onclick: () => this.#editor.reveal(lineOf(failure)) });
    }));
  }

  /** @param {boolean} on */
  #setRunning(on) {
    byId("stop").hidden = !(byId("run").hidden = this.#editor.isLocked = control("device").disabled = control("open").disabled = on);
  }

  /** @param {Progress | null} progress */
  #progressed(progress) {
    // A run that was started before this page was opened can be stopped too.
    if (!this.#ticket && (progress ? progress.ticket !== this.#endedTicket : byId("run").hidden)) {
      this.#setRunning(Boolean(progress));
      this.#tell(progress && notice("skipped", { message: progress.doing }));
    }
    if (!progress || progress.ticket !== this.#ticket) return;
    const { lines, doing } = progress;
    this.#showFailures("", [], lines, notice("skipped", { message: doing }));
    this.#editor.reveal(Number(Object.keys(lines).findLast((line) => lines[Number(line)] === "running")));
  }

  /** @param {number} [line] */
  #run(line) {
    this.attempt(() => this.#alone(async () => {
      if (!(await this.#check())) return;
      this.#ticket = String(Math.random());
      this.#setRunning(true);
      const request = { ...this.#script, device: this.#phone.device, from_line: line, params: this.#setup.params, ticket: this.#ticket };
      const { status, failures, report, lines } = await ask("run", request).finally(() => {
        [this.#endedTicket, this.#ticket] = [request.ticket, undefined];
        this.#setRunning(false);
      });
      /** @type {Record<string, string>} */
      const words = { passed: line ? "These lines worked" : "Passed", failed: "Failed", error: "Unknown", skipped: "Skipped", interrupted: "Interrupted" };
      const link = report && Object.assign(el("a", "", t("Open the report")), { href: report, target: "_blank" });
      const params = Object.entries(this.#setup.params).map(([name, value]) => `--param ${name}=${value}`);
      this.#showFailures(status, failures, lines, notice(status, { message: t(words[status]), hints: params }, link));
    }));
  }

  async #choose() {
    const file = control("open").value;
    control("open").value = "";
    const words = { title: t("Drop the changes that are not saved?"), button: t("Drop them"), danger: true };
    if (this.#isUnsaved() && !(await confirmWith(words, [], async () => {}))) return;
    this.#setup.params = {};
    this.#open(file === "+" ? null : file);
  }

  /** @param {string} file */
  #isListed(file) {
    return Boolean(byId("open").querySelector(`[value="${CSS.escape(file)}"]`));
  }

  #freeName() {
    for (let number = 1; ; number++) {
      const file = `${this.#setup.folder}/my_test${number === 1 ? "" : `_${number}`}.rhai`;
      if (!this.#isListed(file)) return file;
    }
  }

  /** @param {string | null} file */
  async #open(file) {
    this.#tell();
    this.#saved = { file: this.#freeName(), text: "" };
    if (file) await this.attempt(async () => (this.#saved = await ask("open", { file })));
    control("file").value = this.#saved.file;
    this.#editor.text = this.#saved.text;
    // A text field has only one kind of line end.
    this.#saved.text = this.#editor.text;
    this.#settle();
  }

  #save() {
    this.attempt(async () => {
      const script = this.#script;
      const version = script.file === this.#saved.file ? this.#saved.version : undefined;
      this.#saved = { ...script, ...await ask("save", { ...script, version }) };
      control("file").value = this.#saved.file;
      if (!this.#isListed(this.#saved.file)) {
        byId("open").append(Object.assign(el("option", "", this.#saved.file), { value: this.#saved.file }));
      }
      this.#settle();
      if (await this.#check()) this.#tell(notice("passed", { message: t("Saved {}", this.#saved.file) }));
    });
  }

  /** Reloading the page then opens this file, and runs nothing. */
  #settle() {
    byId("save").classList.toggle("unsaved", this.#isUnsaved());
    history.replaceState(null, "", `record?${new URLSearchParams({ device: this.#phone.device, ...this.#saved.version && { file: this.#saved.file } })}`);
  }
}

new Recorder().start();
