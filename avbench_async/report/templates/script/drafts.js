// Reviews in report.html. The browser keeps them as drafts, which are saved in a file of a new name.

const DRAFT_COLUMNS = [
  "model", "case_id", "repeat", "score", "reviewer", "note", "answer_id", "marked_at",
];
// Each draft is stored under a key of its own, so that one tab never writes over another's.
const DRAFT_PREFIX = `avbench review ${run.id} `;
// As in csv_file.py: what a spreadsheet could take for a formula.
const FORMULA = /^(?:[\t\r]|[\s\x00-\x1f\u200b\ufeff]*[-+=@－＋＝＠])/;

const knownMarks = new Set(run.known_marks);
// By answer, the marks that the run folder had not taken in when this page was written.
const drafts = new Map();
let lastMarked = 0;

function loadDrafts() {
  withStorage((storage) => {
    for (const key of Object.keys(storage).filter((each) => each.startsWith(DRAFT_PREFIX))) {
      const row = JSON.parse(storage.getItem(key));
      if (knownMarks.has(row.marked_at)) drafts.delete(answerKey(row));
      else drafts.set(answerKey(row), row);
    }
  });
  const count = draftsToSave().length;
  byId("review-bar").hidden = count === 0;
  byId("review-count").textContent = `${counted(count, "review")} not in these scores yet.`;
  redrawGrades();
}

/** The drafts, but for those that take back a mark which has never left this browser. */
const draftsToSave = () => [...drafts.values()].filter((row) => row.score !== null || row.hasLeft);

function draftOrApplied(result) {
  const review = drafts.get(answerKey(result)) ?? result.review;
  return review?.score === null ? undefined : review;
}

function storeDraft(row) {
  drafts.set(answerKey(row), row);
  withStorage((storage) => storage.setItem(DRAFT_PREFIX + answerKey(row), JSON.stringify(row)));
}

function setDraft(result, mark) {
  const hasLeft = Boolean(result.review || drafts.get(answerKey(result))?.hasLeft);
  lastMarked = Math.max(Date.now(), lastMarked + 1);
  storeDraft({ ...mark, hasLeft, marked_at: new Date(lastMarked).toISOString() });
  loadDrafts();
}

function csvCell(value) {
  const text = String(value ?? "withdrawn");
  return `"${(FORMULA.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

function saveDrafts() {
  const rows = draftsToSave().map(
    (row) => ({ ...row, reviewer: row.reviewer || reviewerName(), hasLeft: true }));
  rows.forEach(storeDraft);
  const lines = rows.map((row) => DRAFT_COLUMNS.map((column) => csvCell(row[column])).join(","));
  // Excel needs the byte order mark to read UTF-8.
  const text = `\ufeff${[DRAFT_COLUMNS.join(","), ...lines].join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  make("a", { href, download: `reviews-${new Date().toISOString().replace(/[-:.]/g, "")}.csv` }).click();
  byId("review-next").hidden = false;
}

function startDrafts() {
  loadDrafts();
  byId("save-reviews").addEventListener("click", saveDrafts);
  addEventListener("storage", loadDrafts);
}
