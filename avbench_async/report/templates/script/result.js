// One result: its grade, what was read, and the answer.

const READ_BY = { format: "read from its answer line", prose: "read from prose" };

function stateView(state, label = STATES[state][1]) {
  return make(`b.${state}`, `${STATES[state][0]} ${label}`);
}

function checkView(check) {
  const state = check.passed ? "passed" : "failed";
  const reading = check.kind === "episode"
    ? [check.expected, check.step && ` (step ${check.step})`]
    : [`Expected ${check.expected}; read `, make("b", check.found ?? "nothing")];
  return make("li", make(`b.${state}`, { role: "img", "aria-label": state }, STATES[state][0]),
    make("span", reading,
      check.unsafe && make("div.unsafe", "Wrong on the unsafe side."),
      check.mistake && make("div.flag", `Known mistake: ${check.mistake}`),
      make("div.note", dotted([check.reason, check.rule && `rule: ${check.rule}`]))));
}

function overruledView({ original, reviewer, note }) {
  const before = original === null ? "It had no score" : `It scored ${percent(original)}`;
  return make("p.overruled", `Reviewed${reviewer ? ` by ${reviewer}` : ""}. ${before} before.`,
    note && [" ", make("q", note)]);
}

function footnote(result) {
  const scores = Object.entries(result.scores).filter(([, score]) => score !== null);
  return dotted([
    READ_BY[result.read_by],
    ...(scores.length > 1 || result.score === null ? scores : []).map(
      ([name, score]) => `${name} ${percent(score)}`),
    result.timing.latency_s !== null && `${result.timing.latency_s.toFixed(2)} s`,
    result.output_tokens && counted(result.output_tokens, "token"),
    result.attempts && counted(result.attempts, "attempt"),
    result.endpoint && `from ${result.endpoint}`,
    result.reused_from && `first asked in ${result.reused_from}`,
  ]);
}

function gradeView(result) {
  return make("div",
    make("p", dotted([
      stateView(stateOf(result)),
      result.score % 1 > 0 && percent(result.score),
      run.repeats > 1 && `repeat ${result.repeat + 1} of ${run.repeats}`,
      result.truncated && make("b.flag", "truncated"),
      has(result, "judge") && make("b.flag", "the judge and the rules disagree"),
    ])),
    result.review && overruledView(result.review));
}

/** A result. Its `redraw` shows the grade and the review as they stand. */
function resultView(result) {
  const isAnswered = result.answer !== null;
  const controls = isAnswered && reviewControls(result);
  const view = make("div.result",
    make("div"),
    result.error && make("p.note", result.error),
    make("ul.checks", result.checks.map(checkView)),
    controls,
    result.episode && result.exchange && timelineView(result),
    isAnswered && answerView(result),
    Object.entries(result.reasons ?? {}).map(([name, why]) => labelled(`Reason from ${name}`, why)),
    result.status === "answered" && Object.entries(result.unrated ?? {}).map(
      ([name, why]) => make("p.flag", `No score from ${name}: ${why}`)),
    result.reasoning && folded("Reasoning, which is not graded", () => make("div.text", result.reasoning)),
    result.episode
      ? folded("Final state", () => make("pre.text", argumentsText(result.episode.state)))
      : result.exchange?.length && folded("Tool calls", () => timelineView(result)),
    result.prompt && folded("Prompt as sent", () => make("div.text", result.prompt)),
    make("p.note", footnote(result)));
  view.redraw = () => {
    view.firstChild.replaceWith(gradeView(result));
    if (controls) controls.redraw();
  };
  view.redraw();
  return view;
}
