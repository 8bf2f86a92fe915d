// The worst answers: unsafe ones first, and those of the best models.

const MOST_WORST = 4;

/** Lower is worse. After the unsafe, a failure is worse if more of the other results passed. */
function severity(result, passedShare) {
  return [!result.unsafe, run.models.indexOf(result.model), result.truncated, result.score, -passedShare];
}

function compareSeverity(a, b) {
  const at = a.severity.findIndex((value, index) => value !== b.severity[index]);
  return at < 0 ? 0 : a.severity[at] - b.severity[at];
}

/** At most one answer from each family, so that they show different faults. */
function worstAnswers(entries) {
  const failed = entries.flatMap((entry) => {
    const passedShare = entry.results.filter((result) => result.passed).length / entry.results.length;
    return entry.results.filter((result) => result.passed === false).map(
      (result) => ({ entry, result, severity: severity(result, passedShare) }));
  });
  const byFamily = new Map();
  for (const found of failed.sort(compareSeverity)) {
    const family = found.entry.case.family ?? found.entry;
    if (!byFamily.has(family)) byFamily.set(family, found);
  }
  return [...byFamily.values()].slice(0, MOST_WORST);
}

function whyFailed(result) {
  const failed = result.checks.filter((check) => !check.passed);
  const check = failed.find((each) => each.unsafe) ?? failed[0];
  if (result.review) return `Marked wrong in a review. ${result.review.note}`;
  if (!check) return Object.values(result.reasons ?? {})[0] ?? `Answered: ${result.answer.slice(-200)}`;
  if (check.kind === "episode") return check.reason ?? check.expected;
  const mistake = check.mistake ? ` (${check.mistake})` : "";
  return `Expected ${check.expected}; it gave ${check.found ?? "no answer that could be read"}${mistake}.`;
}

function worstView({ entry, result }) {
  const href = addressOf({ case: entry.case.id, model: result.model });
  return make("li",
    make("p", dotted([stateView(stateOf(result)), make("b", result.model), make("a", { href }, entry.case.id)])),
    make("p.note", entry.case.question.slice(0, 400)),
    make("p", whyFailed(result).slice(0, 400)));
}

function showWorst(entries) {
  const worst = worstAnswers(entries);
  for (const list of document.querySelectorAll(".worst")) {
    list.replaceChildren(...worst.map(worstView));
    list.parentNode.hidden = worst.length === 0;
  }
}
