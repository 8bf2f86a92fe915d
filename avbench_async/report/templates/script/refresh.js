// Keeps the viewer's page up to date with the run and its reviews, and moves nothing under a reader.

const REFRESH_MS = 2000;
// The server draws these again. The list of cases is the reader's own.
const DRAWN = "body > header, body > section, main > section:not(#cases)";

/** Put `fresh` in place of `old`, with the same parts unfolded and the keyboard where it was. */
function swap(old, fresh) {
  const parts = (root, selector) => [...root.querySelectorAll(selector)];
  const [before, after] = [parts(old, "details"), parts(fresh, "details")];
  if (before.length === after.length) after.forEach((each, at) => { each.open = before[at].open; });
  const focused = parts(old, "a, button, summary").indexOf(document.activeElement);
  old.replaceWith(fresh);
  parts(fresh, "a, button, summary")[focused]?.focus({ preventScroll: true });
}

function swapSections(page) {
  const old = new Map([...document.querySelectorAll(DRAWN)].map((each) => [each.id, each]));
  // From the last, so that a new section can go in front of the one that follows it.
  let next = null;
  for (const fresh of [...page.querySelectorAll(`${DRAWN}, #cases`)].reverse()) {
    if (old.has(fresh.id)) swap(old.get(fresh.id), fresh);
    else if (fresh.id !== "cases") next.before(fresh);
    old.delete(fresh.id);
    next = fresh.id === "cases" ? byId("cases") : fresh;
  }
  for (const gone of old.values()) gone.remove();
}

async function redrawPage() {
  const page = new DOMParser().parseFromString(await (await ask("./")).text(), "text/html");
  const worst = await source.worst();
  const top = byId("cases").getBoundingClientRect().top;
  Object.assign(run, load("run-data", page));
  document.title = page.title;
  swapSections(page);
  showWorst(worst);
  addOptions();
  if (top > innerHeight) return showCases(readAddress().filters);
  scrollBy(0, byId("cases").getBoundingClientRect().top - top);
  byId("relist").hidden = false;
  await Promise.all([...document.querySelectorAll(".case")].map((view) => view.regrade()));
  showVerdict();
}

/** Repeat the verdict and the scores under the list, where a reviewer is looking. */
function showVerdict() {
  const scores = [...document.querySelectorAll("#ranking li:not(.heading)")].slice(0, 4).map(
    (row) => `${row.querySelector(".name span").textContent} ${row.querySelector(".score").textContent}`);
  const waiting = document.querySelector("#live .caution")?.textContent;
  showBar(waiting ?? [make("b", document.querySelector("h1").textContent), " ", dotted(scores)]);
}

function showBar(content) {
  byId("review-count").replaceChildren(make("span", content));
  byId("review-bar").hidden = !content;
}

let lastRefresh = Promise.resolve();

function refresh() {
  lastRefresh = lastRefresh.then(async () => {
    if (await askFor("version") !== run.version) await redrawPage();
  }).catch((error) => {
    run.version = "";
    showBar(make("b.failed", error.message));
  });
  return lastRefresh;
}

async function startRefreshing() {
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  byId("relist").onclick = () => showCases(readAddress().filters).then(scrollToAddress);
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    if (!document.hidden) await refresh();
  }
}
