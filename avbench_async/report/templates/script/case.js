// One case: its row in the list, and its question and answers when it is opened.

const MOST_CARDS = 6;
const MOST_REPEATS = 20;
const MOST_NAMED_MARKS = 4;
const ROLES = { system: "System message", user: "Earlier question", assistant: "Earlier reply" };

/** A text as it was sent. Columns that line up need letters of one width. */
const sentText = (text) => make(/\S {3,}\S|\|.*\|/.test(text) ? "pre.text" : "div.text", text);

function imageView(name) {
  const absent = make("p.note", `The image images/${name} is not in this page. See it with: ${run.command}`);
  if (!source.image(name)) return absent;
  const image = make("img", { src: source.image(name), alt: "The image that was sent" });
  image.onerror = () => image.parentNode.replaceWith(make("p.note", `images/${name} is missing or damaged.`));
  return make("button.zoom", { type: "button", title: "Enlarge" }, image);
}

function questionView({ question, context, messages = [], image, reference, rubric, source: cited }) {
  const isLong = (text) => text.length > 600;
  const part = (label, text) => (isLong(text)
    ? folded(`${label}, ${counted(text.length, "character")}`, () => sentText(text))
    : [make("h4", label), sentText(text)]);
  return make("div.question",
    make("div",
      messages.map(({ role, content }) => part(ROLES[role], content)),
      context && part("Context", context),
      make("h4", "Question"),
      make("div.prompt", { tabindex: 0 }, sentText(question)),
      reference && part("Reference", reference),
      cited && part("Source", cited),
      rubric && part("Rubric", rubric)),
    image && imageView(image));
}

/** `results` in order, with all but the first few folded away. */
function repeatsView(results) {
  const later = results.slice(MOST_REPEATS);
  return [
    results.slice(0, MOST_REPEATS).map(resultView),
    later.length && folded(counted(later.length, "more repeat"), () => repeatsView(later)),
  ];
}

/** A model's results. Of many repeats, those among `fitting` come first. */
function cardView(entry, model, fitting, filters) {
  const results = resultsOf(entry, model);
  if (results.length > MOST_REPEATS) results.sort((a, b) => fitting.has(b) - fitting.has(a));
  const isOffered = filters.outcome === "review" && results.some((result) => fitting.has(result));
  return make("div.card", make("h3", model),
    isOffered && make("p.flag", "Worth a review"),
    results.length ? repeatsView(results) : make("p.note", "Not asked."));
}

/** The chosen model and its rival first, then the models that the filters match, then the rest. */
function cardsView(entry, filters) {
  const fitting = new Set(fittingResults(entry, filters));
  const matched = [...fitting].map((result) => result.model);
  const wanted = [filters.model, filters.rival, ...run.models.filter((model) => matched.includes(model))];
  const models = [...new Set([...wanted, ...run.models])].filter((model) => run.models.includes(model));
  const shown = filters.model && filters.rival ? 2 : MOST_CARDS;
  const cards = (names) => make("div.cards", names.map((model) => cardView(entry, model, fitting, filters)));
  const others = models.slice(shown);
  return [
    cards(models.slice(0, shown)),
    others.length && folded(counted(others.length, "other model"), () => cards(others)),
  ];
}

function caseBody(entry, filters) {
  const { id, category, mode, difficulty, family, size } = entry.case;
  const link = (label, chosen) => make("a", { href: addressOf(chosen) }, label);
  return make("div",
    make("p.note", dotted([
      link(category, { topic: category }),
      family && link(`family ${family}`, { family }),
      mode, difficulty, size && `size ${size}`,
      link("Link to this case", { case: id }),
    ])),
    questionView(entry.case),
    cardsView(entry, filters));
}

/** With many models, a mark has the model's number in the legend in place of its name. */
const shortName = (model, at) => (run.models.length > MOST_NAMED_MARKS ? `${at + 1}` : model);

function marksView(entry) {
  return make("span.marks", run.models.map((model, at) => {
    const state = modelState(entry, model);
    const title = `${model}: ${STATES[state][1]}`;
    return make("span.mark", { role: "img", title, "aria-label": title },
      make(`b.${state}`, STATES[state][0]), make("span", shortName(model, at)));
  }));
}

function legendView() {
  return [
    make("p", Object.keys(STATES).map((state) => stateView(state))),
    run.models.length > MOST_NAMED_MARKS && folded("The models' numbers",
      () => make("ol", run.models.map((model) => make("li", model)))),
  ];
}

/** A case's row. Its body is fetched and built when it is first opened. */
function caseView(row, filters) {
  const { id, question } = row.case;
  const summary = make("summary", make("b", id), make("span.snippet", question.slice(0, 200)), marksView(row));
  const view = make("details.case", summary);
  let entry = null;
  async function addBody() {
    const found = entry ?? await source.entry(id);
    if (!found) return showNotice(source.whyMissing(id));
    if (!entry) view.append(caseBody(entry = found, filters));
  }
  summary.addEventListener("click", () => {
    addBody().catch((error) => showNotice(error.message));
    writeAddress({ ...filters, open: !view.open && id }, false);
  });
  return Object.assign(view, {
    async unfold() {
      await addBody();
      view.open = true;
    },
    /** Show the grades as they are now. An answer that is shown is never swapped for another. */
    async regrade() {
      const now = entry && await source.entry(id);
      if (!now) return;
      const fresh = new Map(now.results.map((result) => [answerKey(result), result]));
      for (const result of entry.results) {
        if (fresh.has(answerKey(result))) Object.assign(result, { review: undefined }, fresh.get(answerKey(result)));
      }
      summary.lastChild.replaceWith(marksView(entry));
      redrawGrades();
    },
  });
}
