// One person's game: asks the server, plays back what happened, and takes the next move.
import { request } from "./api.js";
import * as dialogs from "./dialogs.js";
import { byId, capitalised, fill, make, when } from "./dom.js";
import { stopHourglass, turnHourglass } from "./hourglass.js";
import { prepareSetup } from "./setup.js";
import { cardFace, drawLog, drawTable, narrow, useIcons } from "./table.js";

const NIGHT_SLOWDOWN = 2;

// The address holds the game's id, so that a reload keeps the game.
const address = () => new URLSearchParams(location.hash.slice(1));
const gamePath = () => `games/${encodeURIComponent(address().get("game"))}`;

let handbook; // the rules, card texts and pictures
let latest; // the server's last word on the game
let shown; // {scene, lines, news}: what is on the table, which lags while frames play
let picked = null; // the choice that waits for a seat
let isWaiting = true;
let firstNewLine = 0;
let skipping = false;
let endPause = () => {};

function complain(error) {
  byId("problem").textContent = error ? capitalised(error.message) : "";
}

/** Wrap a handler so that its failure is shown on the page. */
function reported(handler) {
  return async (...given) => {
    complain(null);
    try {
      await handler(...given);
    } catch (error) {
      complain(error);
    }
  };
}

function draw() {
  const { scene, lines, news } = shown;
  const targets = picked?.seats ?? [];
  drawTable(byId("table"), scene, { you: latest.seat, targets, news, onSeat, onPile: dialogs.showPile });
  drawLog(byId("log"), latest.log.slice(0, lines), firstNewLine);
  drawGoal(scene.goal);
  byId("ticker").textContent = [...news.slice(-1), isWaiting ? scene.call : ""].join(" ");
  byId("prompt").textContent = promptText();
  byId("skip").hidden = !isWaiting;
  byId("hint").disabled = isWaiting || latest.is_over;
  byId("recap").hidden = !scene.recap;
  byId("ending").hidden = isWaiting || !latest.is_over;
  drawChoices(scene.places[latest.seat].hand, isWaiting ? [] : latest.choices);
}

/** A player can change sides between two turns, and must notice. */
function drawGoal(goal) {
  if (byId("goal").textContent === goal) return;
  byId("goal").textContent = goal;
  byId("goal").animate({ background: ["#6b3a8f", "#6b3a8f", "#0000"] }, 4000);
}

function promptText() {
  if (isWaiting) return shown.scene.waiting;
  if (latest.is_over) return `${shown.scene.call} ${verdict()}`;
  if (!picked || picked === obviousChoice()) {
    return `${shown.scene.prompt}${picked ? " Click a glowing seat." : ""}`;
  }
  return `${picked.item.label}: ${picked.item.note} Now click a glowing seat.`;
}

const verdict = () => (latest.has_won ? "You have won!" : "You have not won this time.");
const handOf = () => latest.scene.places[latest.seat].hand;
const isInHand = (choice, hand) => hand.some((card) => card.action === choice.action);

/** The only thing that can be aimed at a seat needs no click of its own, unless it is a card. */
function obviousChoice() {
  const aimed = latest.choices.filter((choice) => choice.seats.length > 0);
  return aimed.length === 1 && !isInHand(aimed[0], handOf()) ? aimed[0] : null;
}

function drawChoices(hand, choices) {
  const button = (selector, item, choice, ...children) => {
    const properties = { "--colour": item.colour, title: item.note, disabled: !choice };
    if (choice) properties.onclick = () => onChoice(choice);
    if (choice) properties["data-action"] = choice.action;
    if (choice?.seats.length) properties["aria-pressed"] = choice === picked;
    return make(`button${selector}`, properties, cardFace(item), children);
  };
  const card = (item) => button(".card", item, choices.find((it) => it.action === item.action));
  const action = (choice) => {
    const note = choice.seats.length === 0 && choice.item.note;
    return button(`.action${when(note, "noted")}`, choice.item, choice, note && make("small", {}, note));
  };
  fill(byId("hand"), hand.map(card));
  fill(byId("actions"), choices.filter((choice) => !isInHand(choice, hand)).map(action));
}

function onChoice(choice) {
  if (choice.seats.length === 0) return move(choice.action);
  picked = choice === picked ? obviousChoice() : choice;
  draw();
  document.querySelector(picked ? ".seat.target" : "#panel [data-action]").focus();
}

function onSeat(place) {
  if (picked?.seats.includes(place.seat)) move(picked.action.replace("{}", place.seat));
  else dialogs.showPlace(place);
}

/** A null action is the hourglass's. */
const move = reported(async (action) => {
  if (isWaiting) return;
  [isWaiting, picked, firstNewLine] = [true, null, latest.log.length];
  stopHourglass();
  draw();
  try {
    await playBack(await request("POST", `${gamePath()}/moves`, { decision: latest.decision, action }));
  } catch (error) {
    // Another tab may have moved, or the server may be back by the next click.
    await playBack(await request("GET", gamePath()).catch(() => ({ ...latest, frames: [] })));
    throw error;
  }
});

function pause(scene) {
  const milliseconds = Number(byId("pace").value) * (scene.is_night ? NIGHT_SLOWDOWN : 1);
  if (skipping || milliseconds === 0) return null;
  return new Promise((resolve) => {
    endPause = resolve;
    setTimeout(resolve, milliseconds);
  });
}

async function playBack(progress) {
  let lines = progress.log.length - progress.frames.reduce((sum, frame) => sum + frame.lines, 0);
  [latest, skipping] = [progress, false];
  for (const [number, { scene, lines: added }] of progress.frames.entries()) {
    const before = shown?.scene.recap?.title;
    lines += added;
    shown = { scene, lines, news: progress.log.slice(lines - added, lines) };
    const isLast = number === progress.frames.length - 1;
    if (isLast && progress.is_over) break;
    draw();
    if (scene.recap && scene.recap.title !== before) await dialogs.showRecap(scene.recap, latest.seat);
    else if (!isLast) await pause(scene);
  }
  shown = { scene: progress.scene, lines: progress.log.length, news: progress.log };
  [isWaiting, picked] = [false, obviousChoice()];
  draw();
  if (progress.is_over) return progress.scene.recap && showRecap();
  if (!dialogs.isOpen()) byId("prompt").focus({ preventScroll: true });
  turnHourglass(Number(address().get("hourglass")), () => move(null));
}

function showRecap() {
  const isFinal = latest.is_over && !isWaiting;
  return dialogs.showRecap(shown.scene.recap, latest.seat, isFinal ? verdict() : "");
}

async function sitDown(isNew) {
  const progress = await request("GET", gamePath());
  ({ handbook } = progress);
  useIcons(handbook.icons);
  [shown, picked, isWaiting] = [undefined, null, true];
  firstNewLine = isNew ? 0 : progress.log.length;
  byId("name").textContent = `${capitalised(handbook.game)} against ${progress.against}`;
  byId("replay-page").href = `/api/${gamePath()}/replay.html`;
  byId("replay-file").href = `/api/${gamePath()}/replay.json`;
  byId("replay-file").download = `${handbook.game}.json`;
  document.body.classList.add("seated");
  if (isNew && !localStorage.getItem(`knows ${handbook.game}`)) {
    await dialogs.showRules(handbook, "Play");
    localStorage.setItem(`knows ${handbook.game}`, "yes");
  }
  await playBack(progress);
}

const deal = reported(async (wanted, hourglass) => {
  byId("deal").disabled = true;
  byId("dealing").hidden = false;
  try {
    const { id } = await request("POST", "games", wanted);
    history.replaceState(null, "", `#${new URLSearchParams({ game: id, hourglass })}`);
    await sitDown(true);
  } finally {
    byId("deal").disabled = false;
    byId("dealing").hidden = true;
  }
});

const leave = reported(async () => {
  if (!latest.is_over && !confirm("Leave this game for good?")) return;
  await request("DELETE", gamePath());
  location.assign("/");
});

byId("rules").onclick = () => dialogs.showRules(handbook);
byId("cards").onclick = () => dialogs.showCards(handbook);
byId("recap").onclick = showRecap;
byId("leave").onclick = byId("again").onclick = leave;
byId("hint").onclick = reported(async () => {
  dialogs.showHint(await request("GET", `${gamePath()}/hint`), shown.scene.places, move);
});
byId("skip").onclick = () => {
  skipping = true;
  endPause();
};
byId("pace").value = localStorage.getItem("pace") ?? byId("pace").value;
byId("pace").onchange = () => localStorage.setItem("pace", byId("pace").value);
narrow.onchange = () => shown && draw();
addEventListener("hashchange", () => location.reload());
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && picked && !dialogs.isOpen()) onChoice(picked);
});

reported(async () => {
  prepareSetup(await request("GET", "menu"), deal);
  if (address().has("game")) await sitDown(false);
})();
