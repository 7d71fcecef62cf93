// The sheets that open over the table.
import { byId, capitalised, fill, make } from "./dom.js";
import { counted, seatContents, smallCard } from "./table.js";

const sheet = byId("sheet");

export const isOpen = () => sheet.open;

/** Resolves when the person closes it. */
function show(title, body, closeLabel = "Close") {
  const heading = make("h2", { id: "sheet-title" }, title);
  const close = make("button.primary", { id: "close", onclick: () => sheet.close() }, closeLabel);
  fill(sheet, make("header", {}, heading, close), make("div.body", { tabIndex: 0 }, body));
  sheet.showModal();
  close.focus();
  return new Promise((resolve) => sheet.addEventListener("close", resolve, { once: true }));
}

function texts(items) {
  const entry = (item) =>
    make(
      "li",
      {},
      item.icon && smallCard(item),
      make("span", {}, make("b", {}, capitalised(counted(item))), " ", item.note),
    );
  return make("ul.texts", {}, items.map(entry));
}

export function showRules(handbook, closeLabel) {
  const paragraphs = handbook.rules.map((paragraph) => make("p", {}, paragraph));
  const controls =
    "Click a card or an action below the table, then a glowing seat. Click any other seat to read " +
    "what lies there. A striped card is face down, even if you can see what it is. " +
    "By keyboard, use Tab and Enter; Escape puts a card back.";
  const body = [paragraphs, make("p.faint", {}, controls)];
  return show(`How to play ${capitalised(handbook.game)}`, body, closeLabel);
}

export function showCards(handbook) {
  const sections = Object.entries(handbook.reference);
  return show("Cards", sections.map(([heading, items]) => [make("h3", {}, heading), texts(items)]));
}

export function showPile(pile) {
  return show(`${pile.label}: ${pile.count}`, make("p", {}, pile.note));
}

export function showPlace(place) {
  const kinds = new Map([...place.cards, ...place.tokens].map((item) => [item.label, item]));
  const items = [...kinds.values()].filter((item) => item.note);
  const title = [place.name, place.title].filter(Boolean).join(": ");
  const facts = [place.note, place.status].filter(Boolean).map((fact) => make("p", {}, fact));
  return show(title, [facts, texts(items)]);
}

export function showRecap(recap, you, verdict = "") {
  const rows = recap.places.map((place) => make("div.seat", {}, seatContents(place, you)));
  return show(`${recap.title} ${verdict}`, make("div.recap", {}, rows), "Continue");
}

export function showHint(hint, places, onPlay) {
  const percent = (chance) => `${Math.round(100 * chance)}%`;
  const move = ({ action, label, chance }) => {
    const onclick = () => {
      sheet.close();
      onPlay(action);
    };
    return make("button.advice", { onclick }, label, chance !== null && make("b", {}, percent(chance)));
  };
  const row = (chances, seat) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, places[seat].name),
      chances.map((chance) => make("td", { "--share": percent(chance) }, percent(chance))),
    );
  const labels = hint.belief_labels.map((label) => make("th", { scope: "col" }, label));
  return show("Hint", [
    make("h3", {}, `In your seat, ${hint.adviser} would play`),
    hint.moves.map(move),
    make("h3", {}, hint.are_own_beliefs ? "Whom it suspects" : "The odds from what you have seen"),
    make("table.odds", {}, make("tr", {}, make("td"), labels), hint.beliefs.map(row)),
    make("p.faint", {}, "It sees only what you see. Click a move to play it."),
  ]);
}
