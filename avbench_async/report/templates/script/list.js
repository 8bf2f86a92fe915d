// The filter controls and the list of cases, which both show what the address says.

const TYPING_PAUSE_MS = 200;
const REVIEW_ORDER = "First come the answers that were read from prose, since such a reading can be "
  + "wrong. Then come those on which the verdict turns: the leader and its nearest rival differ, "
  + "or one of them is unsafe.";
const controls = [...document.querySelectorAll(".filters [name]")];
let listsAsked = 0;
let typing = null;

function addOptions() {
  const models = run.models.map((model) => [model, model]);
  for (const [name, pairs] of Object.entries({ model: models, rival: models, ...run.options })) {
    const control = byId(`filter-${name}`);
    const known = new Set([...control.options].map((option) => option.value));
    fill(control, pairs.map(([value, label]) => !known.has(value) && make("option", { value }, label)));
    control.parentNode.hidden = pairs.length < 2;
  }
}

function showControls(filters) {
  for (const control of controls) {
    const value = filters[control.name] ?? "";
    if (control.value === value) continue;
    control.value = value;
    // A link may name a value that this run does not have.
    if (control.value !== value) fill(control, [make("option", { value }, value)]).value = value;
  }
}

function countView({ cases, results, total }, filters) {
  const labels = new Map(run.options.outcome);
  const words = Object.entries(filters).filter(([name, value]) => value && name !== "open").map(
    ([name, value]) => (name === "outcome" && labels.get(value)) || `${name} ${value}`);
  return make("span", dotted([
    make("b", `${cases.toLocaleString("en")} of ${counted(total, "case")}`, source.isSample && " in this file"),
    counted(results, "result"),
    ...words,
    words.length && make("a", { href: "#cases" }, "Clear the filters"),
    source.isSample && ["The whole list: ", make("samp", run.command)],
  ]));
}

function showNotice(text) {
  byId("case-notice").textContent = printable(text || "");
  byId("case-notice").hidden = !text;
}

/** Find the case that the address names, if `page` lacks it: its entry, and what to say of it. */
async function namedCase(filters, page) {
  const id = filters.open || filters.case;
  if (!id || page.rows.some((row) => row.case.id === id)) return {};
  const entry = await source.entry(id);
  if (!entry) return { notice: source.whyMissing(id) };
  const fits = (await source.list({ ...filters, case: id })).cases > 0;
  return { entry, notice: !fits && `The case ${id} does not fit these filters now. It is shown first.` };
}

async function showCases(filters) {
  const number = ++listsAsked;
  showControls(filters);
  try {
    const page = await source.list(filters);
    const { entry, notice } = await namedCase(filters, page);
    const rows = entry ? [entry, ...page.rows] : page.rows;
    const views = rows.map((row) => caseView(row, filters));
    const id = filters.open || filters.case;
    await views[id ? rows.findIndex((row) => row.case.id === id) : 0]?.unfold();
    if (number !== listsAsked) return;
    byId("case-count").replaceChildren(countView(page, filters));
    byId("legend").replaceChildren(make("div", legendView()));
    byId("case-list").replaceChildren(...views);
    byId("relist").hidden = true;
    showNotice(notice || (filters.outcome === "review" && REVIEW_ORDER));
    offerMore(filters, page.next, entry?.case.id);
  } catch (error) {
    showNotice(error.message);
  }
}

/** Let the button add the rows that follow `after`, but for the case that was shown first. */
function offerMore(filters, after, shownFirst) {
  const number = listsAsked;
  byId("more").hidden = after === null;
  byId("more").onclick = async () => {
    byId("more").onclick = null;
    try {
      const page = await source.list(filters, after);
      if (number !== listsAsked) return;
      const views = page.rows.filter((row) => row.case.id !== shownFirst).map((row) => caseView(row, filters));
      byId("case-list").append(...views);
      views[0]?.firstChild.focus();
      offerMore(filters, page.next, shownFirst);
    } catch (error) {
      showNotice(error.message);
      offerMore(filters, after, shownFirst);
    }
  };
}

function changeFilter({ target: control }) {
  const before = readAddress().filters;
  // A single case is left when another filter is chosen.
  const filters = { ...before, [control.name]: control.value, case: "", open: "" };
  const isTyped = control.name === "search";
  // Typing a phrase is one step for Back, not a step for each letter.
  writeAddress(filters, !isTyped || !before.search);
  clearTimeout(typing);
  typing = setTimeout(() => showCases(readAddress().filters), isTyped ? TYPING_PAUSE_MS : 0);
}

function startList() {
  addOptions();
  for (const control of controls) control.addEventListener("input", changeFilter);
  followAddress(showCases);
}
