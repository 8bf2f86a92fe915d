// The source of the viewer: its server, which has every entry. data.js says what a source does.

const STOPPED = "The viewer does not answer. Start avbench view again, and open its new address.";

async function ask(path, options) {
  const reply = await fetch(path, options).catch(() => Promise.reject(new Error(STOPPED)));
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

const askFor = async (path, query) => (await ask(`${path}?${new URLSearchParams(query)}`)).json();

// One review is sent at a time, so that they are stored in the order in which they were made.
let lastSent = Promise.resolve();

async function sendReview(result, mark) {
  const send = () => ask("reviews", { method: "POST", body: JSON.stringify(mark), keepalive: true });
  await (lastSent = lastSent.then(send, send));
  result.review = mark.score === null ? undefined : { original: result.score, ...result.review, ...mark };
  refresh();
}

const source = {
  list: (filters, after = "") => askFor("cases", { ...filters, after }),
  entry: (id) => askFor("case", { id }),
  worst: () => askFor("worst"),
  image: (name) => `image?${new URLSearchParams({ name })}`,
  whyMissing: (id) => `This run has no result for a case ${id}.`,
  reviewOf: (result) => result.review,
  review: sendReview,
  start: () => startRefreshing(),
};
