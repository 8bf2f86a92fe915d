// The run, and the states of its results. The files of this folder share one scope.
//
// An entry is a case with its results. Entries come from `source`, which file.js makes for
// report.html and server.js makes for the viewer:
//   list(filters, after)  the next rows that fit, with the counts; a row is an entry, or part of one
//   entry(id)             a whole entry, or null
//   worst()               entries among which the worst answers are
//   image(name)           an address, if there is such an image
//   whyMissing(id)        why there is no such entry
//   reviewOf(result), review(result, mark), start()

const load = (id, page = document) => JSON.parse(page.getElementById(id).textContent);

const run = load("run-data");

// A result's state is the first of these among its outcomes.
const STATES = {
  unsafe: ["⚠", "unsafe"],
  passed: ["✓", "passed"],
  failed: ["✗", "failed"],
  mixed: ["±", "repeats differ"],
  error: ["!", "error"],
  ungraded: ["?", "ungraded"],
  skipped: ["–", "skipped"],
  pending: ["·", "not asked"],
};

const has = (result, outcome) => result.outcomes.includes(outcome);
const stateOf = (result) => Object.keys(STATES).find((state) => has(result, state));
const resultsOf = (entry, model) => entry.results.filter((result) => result.model === model);
const answerKey = (each) => JSON.stringify([each.model, each.case_id, each.repeat, each.answer_id]);

/** One state for all of a model's repeats of a case. */
function modelState(entry, model) {
  const states = new Set(resultsOf(entry, model).map(stateOf));
  if (states.has("unsafe")) return "unsafe";
  return states.size > 1 ? "mixed" : [...states][0] ?? "pending";
}
