// The source of report.html: the entries that are in the file. data.js says what a source does.

const PAGE_SIZE = 25;
const entries = load("case-data").sort((a, b) => a.place - b.place);
const images = new Map(load("image-data"));

/** How early an entry is listed, given its results that fit. */
function priority(entry, fitting, { outcome, search }) {
  if (entry.case.id.toLowerCase() === search?.trim().toLowerCase()) return 4;
  return outcome === "review" ? Math.max(...fitting.map((each) => worthOfReview(each, entry))) : 1;
}

function listEntries(filters, after = 0) {
  const fields = Object.entries({ ...run.facets, case: "id" }).filter(([name]) => filters[name]);
  const found = entries
    .filter((entry) => fields.every(([name, field]) => entry.case[field] === filters[name]))
    .map((entry) => ({ entry, fitting: fittingResults(entry, filters) }))
    .filter(({ fitting }) => fitting.length)
    .map((each) => ({ ...each, priority: priority(each.entry, each.fitting, filters) }))
    .sort((a, b) => b.priority - a.priority);
  const end = after + PAGE_SIZE;
  return {
    cases: found.length,
    results: found.reduce((sum, { fitting }) => sum + fitting.length, 0),
    total: entries.length,
    rows: found.slice(after, end).map(({ entry }) => entry),
    next: end < found.length ? end : null,
  };
}

const source = {
  isSample: Boolean(byId("left-out")),
  list: listEntries,
  entry: (id) => entries.find((entry) => entry.case.id === id) ?? null,
  worst: () => entries,
  image: (name) => images.get(name),
  whyMissing: (id) => (source.isSample
    ? `The case ${id} is not among those that this file holds. Open it with: ${run.command}`
    : `This run has no result for a case ${id}.`),
  reviewOf: (result) => draftOrApplied(result),
  review: (result, mark) => setDraft(result, mark),
  start: () => startDrafts(),
};
