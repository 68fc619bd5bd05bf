// The filters of a suite's page.

function startFilters() {
  const all = (/** @type {string} */ selector, /** @type {ParentNode} */ within = document) =>
    /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  const scripts = all("#scripts > [data-script]").map((row) => ({
    verdict: row.dataset.verdict,
    words: row.querySelector(".about")?.textContent?.toLowerCase() ?? "",
    tags: all(".tag", row).map((tag) => tag.textContent),
    devices: all(".device", row).map((device) => device.textContent),
  }));
  const buttons = all("#statuses button");
  let verdict = "";

  function apply() {
    const [words, tag, device] = ["search", "tag", "device"].map((id) => control(id).value);
    const shown = scripts.map((script) =>
      (!verdict || script.verdict === verdict) &&
      (!tag || script.tags.includes(tag)) &&
      (!device || script.devices.includes(device)) &&
      script.words.includes(words.toLowerCase()));
    for (const node of all("[data-script]")) node.hidden = !shown[Number(node.dataset.script)];
    for (const node of all("[data-holds-scripts]")) node.hidden = !node.querySelector("[data-script]:not([hidden])");
    for (const button of buttons) button.ariaPressed = String(button.getAttribute("value") === verdict);
    byId("no-match").hidden = shown.includes(true);
  }

  for (const button of buttons) {
    button.onclick = () => {
      verdict = button.getAttribute("value") ?? "";
      apply();
    };
  }
  for (const id of ["search", "tag", "device"]) byId(id).oninput = byId(id).onchange = apply;
  // On the way back from a run's page, the browser refills the filters without an event.
  window.onpageshow = apply;
}

translatePage();
startFilters();
