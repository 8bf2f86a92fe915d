// The address is the page's only state: "#cases?model=a&outcome=failed" is a section and filters.

function readAddress() {
  const [, section, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { section, filters: Object.fromEntries(new URLSearchParams(query)) };
}

function addressOf(filters, section = "cases") {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return query ? `#${section}?${query}` : `#${section}`;
}

/** Put `filters` in the address. With `isStep`, Back returns to the earlier ones. */
function writeAddress(filters, isStep) {
  history[isStep ? "pushState" : "replaceState"]({ seen: true }, "", addressOf(filters));
  keepFiltersInMenu(filters);
}

function keepFiltersInMenu(filters) {
  for (const link of document.querySelectorAll("nav a")) {
    link.href = addressOf(filters, link.dataset.section);
  }
}

function scrollToAddress() {
  const { section, filters } = readAddress();
  const isFiltered = section === "cases" && Object.keys(filters).length > 0;
  const opened = isFiltered && filters.open && byId("case-notice").hidden
    && document.querySelector(".case[open] > summary");
  const target = opened || byId(isFiltered ? "case-count" : section);
  if (!target) return;
  if (target.tagName === "DETAILS") target.open = true;
  if (!opened) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

/** Call `show` with the filters now, and whenever a link, Back or Forward changes them. */
function followAddress(show) {
  const arrive = async () => {
    const { filters } = readAddress();
    // At an address that was seen before, the browser returns to where the reader was.
    const isNew = !history.state?.seen;
    history.replaceState({ seen: true }, "");
    keepFiltersInMenu(filters);
    await show(filters);
    if (isNew) scrollToAddress();
  };
  addEventListener("hashchange", arrive);
  document.addEventListener("click", (event) => {
    if (event.target.closest("a")?.href !== location.href) return;
    event.preventDefault();
    scrollToAddress();
  });
  arrive();
}
