"use strict";
// The case browser. Text from cases and models enters the page only as text nodes.

const PAGE_SIZE = 25;
const MARKS = {
  passed: "✓", failed: "✗", mixed: "±", error: "!", ungraded: "?", skipped: "–", pending: "·",
};
const OUTCOMES = {
  passed: ["Passed", (result) => result.passed === true],
  failed: ["Failed", (result) => result.passed === false],
  error: ["Error", (result) => result.status === "error"],
  ungraded: ["Ungraded", (result) => result.status === "ungraded" || "unrated" in result],
  skipped: ["Skipped", (result) => result.status === "skipped"],
  truncated: ["Truncated", (result) => result.truncated],
  missed: ["Missed by every model", (_, entry) => entry.missed],
  split: ["Some passed, some failed", (_, entry) => [true, false].every(
    (passed) => entry.results.some((result) => result.passed === passed))],
  disputed: ["final and checklist disagree", ({ scores: { final, checklist } }) =>
    Number.isFinite(final) && Number.isFinite(checklist) && final !== checklist],
};

const byId = (id) => document.getElementById(id);
const load = (id) => JSON.parse(byId(id).textContent);
const percent = (share) => `${Math.round(share * 100)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const entries = load("case-data").sort((a, b) => a.place - b.place);
const images = new Map(load("image-data"));
const models = load("model-data");
const filters = Object.fromEntries(
  ["model", "topic", "outcome", "search"].map((name) => [name, byId(`filter-${name}`)]));
let matches = [];

/** An element such as "p.note". Children that are null, false or empty are left out. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

const labelled = (label, text) => text && [make("h4", label), make("div.text", text)];
const folded = (label, ...body) => make("details", make("summary", label), ...body);

function stateOf(result) {
  if (result.status !== "answered") return result.status;
  return result.passed ? "passed" : "failed";
}

function checkItem(check) {
  const state = check.passed ? "passed" : "failed";
  return make("li", make(`b.${state}`, MARKS[state]), make("span",
    `Expected ${check.expected}; read `, make("b", check.found ?? "nothing"),
    check.reason && make("div.note", check.reason),
    check.mistake && make("div.flag", `Known mistake: ${check.mistake}`)));
}

/** A call's arguments, with text such as code shown as it was written. */
function argumentsText(given) {
  if (typeof given === "string") return given;
  const spell = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.entries(given).map(([name, value]) => `${name}: ${spell(value)}`).join("\n");
}

function toolMessage({ role, content, tool_name: tool = "The tool", tool_calls: calls = [] }) {
  const code = (label, text) => [make("h4", label), make("pre.text", text)];
  if (role === "tool") return make("div", code(`${tool} returns`, content));
  return make("div",
    labelled(role === "assistant" ? "Says" : "Is told", content),
    calls.map((call) => code(`Calls ${call.name}`, argumentsText(call.arguments))));
}

function footnote(result) {
  const scores = Object.entries(result.scores).filter(([, score]) => score !== null);
  return [
    ...(scores.length > 1 || result.score === null ? scores : []).map(
      ([name, score]) => `${name} ${percent(score)}`),
    result.timing.latency_s !== null && `${result.timing.latency_s.toFixed(2)} s`,
    result.output_tokens && counted(result.output_tokens, "token"),
    result.attempts && counted(result.attempts, "attempt"),
  ].filter(Boolean).join(" · ");
}

function resultView(result, question, isRepeated) {
  const state = stateOf(result);
  return make("div.result",
    make("p",
      make(`b.${state}`, `${MARKS[state]} ${state}`),
      result.score !== null && result.score % 1 > 0 && ` · ${percent(result.score)}`,
      isRepeated && ` · repeat ${result.repeat}`,
      result.truncated && [" · ", make("b.flag", "truncated")]),
    result.error && make("p.note", result.error),
    make("ul.checks", result.checks.map(checkItem)),
    result.answer !== null && make("div.text.answer", result.answer || make("i.note", "No text.")),
    Object.entries(result.reasons ?? {}).map(([name, why]) => labelled(`Reason from ${name}`, why)),
    result.status === "answered" && Object.entries(result.unrated ?? {}).map(
      ([name, why]) => make("p.flag", `No verdict from ${name}: ${why}`)),
    result.reasoning && folded("Reasoning, which is not graded", make("div.text", result.reasoning)),
    result.exchange?.length && folded("Tool exchange", result.exchange.map(toolMessage)),
    result.prompt !== question.prompt && folded("Prompt as sent",
      make("div.text", result.prompt)),
    make("p.note", footnote(result)));
}

function imageView(name) {
  if (!images.has(name)) return make("p.note", `The image is not in this page: see images/${name}.`);
  return Object.assign(make("img"), { src: images.get(name), alt: "The image that was sent" });
}

function caseBody({ case: question, results }, shown) {
  const facts = [question.category, question.mode, question.difficulty,
    question.family && `family ${question.family}`];
  const cards = shown.map((model) => {
    const own = results.filter((result) => result.model === model);
    const views = own.map((result) => resultView(result, question, own.length > 1));
    return make("div.card", make("h3", model), own.length ? views : make("p.note", "Not asked yet."));
  });
  return [
    make("p.note", facts.filter(Boolean).join(" · ")),
    make("div.text.prompt", question.prompt),
    question.image && imageView(question.image),
    labelled("Reference", question.reference),
    labelled("Rubric", question.rubric),
    make("div.cards", cards),
  ];
}

function mark(results, model) {
  const states = new Set(results.filter((result) => result.model === model).map(stateOf));
  const state = states.size > 1 ? "mixed" : [...states][0] ?? "pending";
  return Object.assign(make(`span.${state}`, MARKS[state]), { title: `${model}: ${state}` });
}

/** A case's row. Its body is built when it is first opened. */
function caseView(entry, isOpen) {
  const shown = filters.model.value ? [filters.model.value] : models;
  const view = make("details.case", make("summary",
    make("b", entry.case.id),
    make("span.snippet", entry.case.prompt.slice(0, 200)),
    make("span.marks", shown.map((model) => mark(entry.results, model)))));
  const fill = () => view.children.length === 1 && view.append(make("div", ...caseBody(entry, shown)));
  view.firstChild.addEventListener("click", fill);
  view.addEventListener("toggle", fill);
  if (isOpen) {
    fill();
    view.open = true;
  }
  return view;
}

function searchable(entry, result) {
  const { id, prompt, reference, rubric, family } = entry.case;
  result.searchable ??= [id, prompt, reference, rubric, family, result.answer, result.error,
    ...result.checks.map((check) => check.mistake), ...Object.values(result.reasons ?? {}),
  ].join("\n").toLowerCase();
  return result.searchable;
}

function applyFilters() {
  const [model, topic, outcome] = [filters.model.value, filters.topic.value, filters.outcome.value];
  const phrase = filters.search.value.trim().toLowerCase();
  const fits = (entry, result) => (!model || result.model === model)
    && (!outcome || OUTCOMES[outcome][1](result, entry))
    && (!phrase || searchable(entry, result).includes(phrase));
  matches = entries.filter((entry) => (!topic || entry.case.category === topic)
    && entry.results.some((result) => fits(entry, result)));
  const isNamed = (entry) => entry.case.id.toLowerCase() === phrase;
  matches.sort((a, b) => isNamed(b) - isNamed(a));
  const found = matches.length.toLocaleString("en");
  byId("case-count").textContent = `${found} of ${counted(entries.length, "case")}`;
  byId("case-list").replaceChildren();
  showMore();
}

function showMore() {
  const list = byId("case-list");
  const start = list.children.length;
  const next = matches.slice(start, start + PAGE_SIZE);
  list.append(...next.map((entry) => caseView(entry, entry === matches[0])));
  byId("more").hidden = list.children.length >= matches.length;
}

// A link's data attributes set the filters, and clear those that it does not name.
function followLink(event) {
  const link = event.target.closest('main a[href="#cases"]');
  if (!link) return;
  for (const [name, control] of Object.entries(filters)) {
    const value = link.dataset[name] ?? "";
    control.value = value;
    // A large run may have a topic with no case in this page.
    if (control.value !== value) control.add(new Option(value, value, false, true));
  }
  applyFilters();
}

for (const model of models) filters.model.add(new Option(model, model));
for (const topic of new Set(entries.map((entry) => entry.case.category))) {
  filters.topic.add(new Option(topic, topic));
}
for (const [name, [label]] of Object.entries(OUTCOMES)) filters.outcome.add(new Option(label, name));
for (const control of Object.values(filters)) {
  control.addEventListener(control === filters.search ? "input" : "change", applyFilters);
}
byId("more").addEventListener("click", showMore);
document.addEventListener("click", followLink);
applyFilters();
