// Which results of an entry the filters select. viewer/selection.py does the same for a whole run.

const TIE = 1e-9;
const some = (entry, model, passed) => resultsOf(entry, model).some((each) => each.passed === passed);

function meanScore(entry, model) {
  const scores = resultsOf(entry, model).map((each) => each.score).filter((score) => score !== null);
  return scores.reduce((sum, score) => sum + score, 0) / scores.length;
}

/** Whether `test(result.model, other)` holds for the rival, or for any model if none is chosen. */
const againstRival = (test) => (result, entry, rival) => (rival ? [rival] : run.models).some(
  (other) => other !== result.model && test(entry, result.model, other));
const isAhead = (entry, one, other) => meanScore(entry, one) - meanScore(entry, other) > TIE;
const bothScored = againstRival(
  (entry, ...pair) => pair.every((model) => Number.isFinite(meanScore(entry, model))));

/** 2 for an answer that was read from prose, and 1 more if the verdict turns on it. */
function worthOfReview(result, entry) {
  if (result.answer === null || has(result, "reviewed")) return 0;
  const [leader, rival] = run.deciding;
  const turns = run.deciding.includes(result.model)
    && (result.unsafe || isAhead(entry, leader, rival) || isAhead(entry, rival, leader));
  return 2 * has(result, "prose") + turns;
}

// The outcomes that depend on other results. Each is a test of a result, its entry and the rival.
const JOINT_OUTCOMES = new Map(Object.entries({
  review: worthOfReview,
  beat: againstRival((entry, one, other) => some(entry, one, true) && some(entry, other, false)),
  beaten: againstRival((entry, one, other) => some(entry, one, false) && some(entry, other, true)),
  won: againstRival(isAhead),
  lost: againstRival((entry, one, other) => isAhead(entry, other, one)),
  missed: (_, entry) => entry.missed,
  reviewed: (result) => has(result, "reviewed") || source.reviewOf(result),
}));

function searchable(entry, result) {
  const { id, context, question, reference, rubric, family } = entry.case;
  entry.searchable ??= [id, context, question, reference, rubric, family].join("\n").toLowerCase();
  result.searchable ??= [result.answer, result.error, result.review?.note,
    ...Object.values(result.reasons ?? {}), ...result.checks.map((check) => check.mistake),
  ].join("\n").toLowerCase();
  return [entry.searchable, result.searchable];
}

/** The results of `entry` that `filters` ask for. */
function fittingResults(entry, { model, rival, outcome, mistake, search = "" }) {
  const phrase = search.trim().toLowerCase();
  const hasOutcome = JOINT_OUTCOMES.get(outcome) ?? ((result) => has(result, outcome));
  return entry.results.filter((result) => (!model || result.model === model)
    && (outcome ? hasOutcome(result, entry, rival) : !rival || bothScored(result, entry, rival))
    && (!mistake || result.checks.some((check) => check.mistake === mistake))
    && (!phrase || searchable(entry, result).some((text) => text.includes(phrase))));
}
