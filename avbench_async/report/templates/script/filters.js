// Which cases the filters select.

const some = (entry, model, passed) => resultsOf(entry, model).some((each) => each.passed === passed);

function meanScore(entry, model) {
  const scores = resultsOf(entry, model).map((each) => each.score).filter((score) => score !== null);
  return scores.reduce((sum, score) => sum + score, 0) / scores.length;
}

/** Whether `test(result.model, other)` holds for the rival, or for any model if none is chosen. */
const againstRival = (test) => (result, entry, rival) => (rival ? [rival] : run.models).some(
  (other) => other !== result.model && test(entry, result.model, other));
const isAhead = (entry, one, other) => meanScore(entry, one) - meanScore(entry, other) > 1e-9;

// Each has a label, and a test of a result, its entry and the rival.
const OUTCOMES = new Map(Object.entries({
  passed: ["Passed", (result) => result.passed === true],
  failed: ["Failed", (result) => result.passed === false],
  unsafe: ["Unsafe", (result) => result.unsafe],
  beat: ["Passed, and the rival failed",
    againstRival((entry, one, other) => some(entry, one, true) && some(entry, other, false))],
  beaten: ["Failed, and the rival passed",
    againstRival((entry, one, other) => some(entry, one, false) && some(entry, other, true))],
  won: ["Scored above the rival", againstRival(isAhead)],
  lost: ["Scored below the rival", againstRival((entry, one, other) => isAhead(entry, other, one))],
  missed: ["Missed by every model", (_, entry) => entry.missed],
  error: ["Error", (result) => result.status === "error"],
  ungraded: ["Ungraded", (result) => result.status === "ungraded" || "unrated" in result],
  skipped: ["Skipped", (result) => result.status === "skipped"],
  spoiled: ["Spoiled", (result) => "spoiled" in result],
  declined: ["Declined", (result) => result.declined],
  truncated: ["Truncated", (result) => result.truncated && !result.spoiled],
  empty: ["Empty", (result) => result.answer?.trim() === "" && !result.episode?.tool_calls],
  prose: ["Read from prose", (result) => result.read_by === "prose"],
  reviewed: ["Reviewed", (result) => "review" in result || reviewOf(result) !== undefined],
  judge: ["The judge and the rules disagree", (result) => result.judge_disagrees],
  disputed: ["final and checklist disagree", ({ scores: { final, checklist } }) =>
    Number.isFinite(final) && Number.isFinite(checklist) && final !== checklist],
}));
// The filters that must equal a field of the case.
const CASE_FIELDS = {
  topic: "category", family: "family", style: "mode", difficulty: "difficulty",
  wording: "wording", case: "id",
};

function searchable(entry, result) {
  const { id, question, reference, rubric, family } = entry.case;
  entry.searchable ??= [id, question, reference, rubric, family].join("\n").toLowerCase();
  result.searchable ??= [result.answer, result.error, result.review?.note,
    ...Object.values(result.reasons ?? {}), ...result.checks.map((check) => check.mistake),
  ].join("\n").toLowerCase();
  return [entry.searchable, result.searchable];
}

/** A test of whether a result of an entry is one that `filters` ask for. */
function resultTest({ model, rival, outcome, mistake, search = "" }) {
  const phrase = search.trim().toLowerCase();
  return (entry, result) => (!model || result.model === model)
    && (!outcome || OUTCOMES.get(outcome)?.[1](result, entry, rival))
    && (!mistake || result.checks.some((check) => check.mistake === mistake))
    && (!phrase || searchable(entry, result).some((text) => text.includes(phrase)));
}

/** The entries that `filters` select. A case whose id is searched for comes first. */
function selectEntries(filters) {
  const fits = resultTest(filters);
  const fields = Object.entries(CASE_FIELDS).filter(([name]) => filters[name]);
  const isNamed = (entry) => entry.case.id.toLowerCase() === filters.search?.trim().toLowerCase();
  return entries
    .filter((entry) => fields.every(([name, field]) => entry.case[field] === filters[name])
      && entry.results.some((result) => fits(entry, result)))
    .sort((a, b) => isNamed(b) - isNamed(a));
}
