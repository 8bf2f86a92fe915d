// One case: its row in the list, and its question and answers when it is opened.

const MOST_CARDS = 6;
const MOST_NAMED_MARKS = 4;
const ROLES = { system: "System message", user: "Earlier question", assistant: "Earlier reply" };

/** A text as it was sent. Columns that line up need letters of one width. */
const sentText = (text) => make(/\S {3,}\S|\|.*\|/.test(text) ? "pre.text" : "div.text", text);

function imageView(name) {
  if (!images.has(name)) return make("p.note", `The image is not in this page: see images/${name}.`);
  return make("button.zoom", { type: "button", title: "Enlarge" },
    make("img", { src: images.get(name), alt: "The image that was sent" }));
}

function questionView({ question, context, messages = [], image, reference, rubric, source }) {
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
      source && part("Source", source),
      rubric && part("Rubric", rubric)),
    image && imageView(image));
}

function cardView(entry, model) {
  const views = resultsOf(entry, model).map(resultView);
  return make("div.card", make("h3", model), views.length ? views : make("p.note", "Not asked."));
}

/** The chosen model and its rival first, then the models that the filters match, then the rest. */
function cardsView(entry, filters) {
  const fits = resultTest(filters);
  const matched = entry.results.filter((result) => fits(entry, result)).map((result) => result.model);
  const wanted = [filters.model, filters.rival, ...run.models.filter((model) => matched.includes(model))];
  const models = [...new Set([...wanted, ...run.models])].filter((model) => run.models.includes(model));
  const shown = filters.model && filters.rival ? 2 : MOST_CARDS;
  const cards = (names) => make("div.cards", names.map((model) => cardView(entry, model)));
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

/** A case's row. Its body is built when it is first opened. */
function caseView(entry, filters, isOpen) {
  const summary = make("summary",
    make("b", entry.case.id), make("span.snippet", entry.case.question.slice(0, 200)), marksView(entry));
  const view = make("details.case", summary);
  const addBody = () => view.children.length === 1 && view.append(caseBody(entry, filters));
  summary.addEventListener("click", () => {
    addBody();
    writeAddress({ ...filters, open: !view.open && entry.case.id }, false);
  });
  view.open = isOpen;
  if (isOpen) addBody();
  return view;
}
