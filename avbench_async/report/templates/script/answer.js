// The text of an answer: rendered or raw, with the values that were read marked.

const escapePattern = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A pattern for the ways that an answer may have written `found`. */
function spelling(found) {
  const whole = (pattern, flags) => new RegExp(
    String.raw`(?<![A-Za-z\d]|\d[.,])${pattern}(?![.,]?\d)`, flags);
  const number = found.match(/^[-−+]?(\d[\d,]*)(\.\d+)?(?![\d:])/);
  // The letter "A" is not the word "a".
  if (!number) return whole(`${escapePattern(found)}(?![A-Za-z])`, found.length > 1 ? "gi" : "g");
  const digits = [...number[1].replaceAll(",", "")].join("[, ]?");
  return whole(`[-−]?0*${digits}${number[2] ? `\\${number[2]}0*` : "(?:\\.0+)?"}`, "g");
}

function textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

/** Mark where `root` last gives the value that `check` read. With `isLabelled`, after a colon. */
function markValue(root, check, isLabelled) {
  const nodes = textNodes(root);
  // A formula splits "-1,200" into four nodes. Elsewhere, a node's end is a word's end.
  const joins = (node, next) => next?.parentNode.matches("mn, mo") && node.parentNode.matches("mn, mo")
    && node.parentNode.localName !== next.parentNode.localName;
  const texts = nodes.map((node, at) => node.data + (joins(node, nodes[at + 1]) ? "" : "\n"));
  const text = texts.join("");
  const matches = [...text.matchAll(spelling(check.found.replace(/\w*…$/, "").trim()))];
  const followsLabel = ({ index }) => /:[\s(]*$/.test(text.slice(Math.max(index - 8, 0), index));
  const match = (isLabelled && matches.findLast(followsLabel)) || matches.at(-1);
  if (!match) return;
  const style = `read ${check.passed ? "passed" : "failed"}`;
  let start = match.index;
  nodes.forEach((node, at) => {
    const [from, to] = [Math.max(start, 0), Math.min(start + match[0].length, node.length)];
    start -= texts[at].length;
    if (from >= to) return;
    if (node.parentNode.namespaceURI === MATHML) return node.parentNode.setAttribute("class", style);
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    range.surroundContents(make("mark", { class: style, title: "The value that was read" }));
  });
}

function answerText(result, isRaw) {
  const view = make("div.answer.text", isRaw ? result.answer : result.rendered.map(build));
  for (const check of result.checks) {
    if (check.found && !result.episode) markValue(view, check, result.read_by === "format");
  }
  return view;
}

function answerView(result) {
  if (!result.answer.trim()) return make("p.note", "The answer has no text.");
  if (!result.rendered) return answerText(result, true);
  let text = answerText(result, false);
  const toggle = button("Raw text", () => {
    const isRaw = toggle.ariaPressed !== "true";
    toggle.ariaPressed = isRaw;
    text.replaceWith(text = answerText(result, isRaw));
  });
  return [fill(toggle, [{ class: "raw", "aria-pressed": false }]), text];
}
