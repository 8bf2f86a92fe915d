// The controls that mark an answer right or wrong. The source stores the marks.

const NOTE_PAUSE_MS = 1500;

/** Use the browser's storage, if it has one. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

const reviewerName = () => byId("reviewer").value.trim();

function startReviewer() {
  const field = byId("reviewer");
  field.value = withStorage((storage) => storage.getItem("avbench reviewer")) ?? "";
  field.oninput = () => withStorage((storage) => storage.setItem("avbench reviewer", field.value));
}

/** The controls of one result. Their `redraw` shows the review as it stands. */
function reviewControls(result) {
  const { model, case_id, repeat, answer_id } = result;
  const note = make("input", { placeholder: "Note", "aria-label": "Note on this review", maxlength: 5000 });
  const failure = make("b.failed", { role: "alert" });
  const buttons = [["Right", 1], ["Wrong", 0]].map(
    ([label, score]) => [score, button(label, () => save(score))]);
  const undo = button("Undo", () => save(null).then(() => buttons[0][1].focus()));
  let timer = null; // set while the note has changes that are not saved
  async function save(score, reviewer = reviewerName()) {
    clearTimeout(timer);
    const [pending, text] = [timer, score === null ? "" : note.value];
    try {
      await source.review(result, { model, case_id, repeat, answer_id, score, reviewer, note: text });
      if (timer === pending) timer = null;
      failure.textContent = "";
    } catch (error) {
      failure.textContent = `Not saved. ${error.message}`;
    }
    redraw();
  }
  function saveNote() {
    const review = source.reviewOf(result);
    if (review && timer) save(review.score, review.reviewer || reviewerName());
  }
  function redraw() {
    const review = source.reviewOf(result);
    for (const [score, control] of buttons) control.ariaPressed = review?.score === score;
    note.hidden = undo.hidden = !review;
    if (!timer && document.activeElement !== note) note.value = review?.note ?? "";
  }
  note.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(saveNote, NOTE_PAUSE_MS);
  };
  note.onchange = saveNote;
  return Object.assign(
    make("div.review", { role: "group", "aria-label": `Review the answer of ${model}` },
      make("small", "Mark it"), buttons.map(([, control]) => control), note, undo, failure),
    { redraw, saveNote });
}

function redrawGrades() {
  for (const view of document.querySelectorAll(".result")) view.redraw();
}

addEventListener("pagehide", () => {
  for (const controls of document.querySelectorAll(".review")) controls.saveNote();
});
