// A game in progress: draws the table and the panel, and takes the person's moves.
import * as dialogs from "./dialogs.js";
import { byId, capitalised, fill, make, when } from "./dom.js";
import { setHourglass } from "./hourglass.js";
import { expectOwnMove, pace, playBack, playback, skip } from "./playback.js";
import { reported } from "./problems.js";
import { ask, named, room, roomPath } from "./room.js";
import { leave, playAgain, showSeats } from "./seats.js";
import { SLIP } from "./slips.js";
import { drawStream, logLength, markOld, newsUpTo, openStream, takeLines, unreadSpeech } from "./stream.js";
import { cardFace, drawTable, narrow } from "./table.js";

const SMALLEST = 0.5; // the table's scale, when every seat must be in sight
const SMALLEST_ON_A_PHONE = 0.8; // otherwise it scrolls

let play; // the server's last word on the game
let picked = null; // the choice that waits for a seat
let offered = null; // the decision whose choices are on the panel
let sent = null; // the decision that has been answered
let isResting = false; // just after a move, when another press would be a slip
let hasEnded = false;
const drawn = {};

const isAsked = () => !playback.isPlaying && !isResting && play.choices.length > 0 && sent !== play.decision;
const isAway = () => Boolean(room.table.seats[room.table.seat]?.policy) && !play.is_over;
const sceneShown = () => (playback.isPlaying ? playback.frame.scene : play.scene);
const handIn = (scene) => scene.places[room.table.seat]?.hand ?? [];
const isInHand = (choice, hand) => hand.some((card) => card.action === choice.action);
const withNames = (places) => places.map((place) => ({ ...place, name: named(place.name) }));
const verdict = () => (room.table.seat === null ? "" : play.has_won ? "You have won!" : "You have not won this time.");

/** Drawing a part again would take the focus, and a click in progress, from its buttons. */
function ifChanged(part, facts, drawPart) {
  const text = JSON.stringify(facts);
  if (drawn[part] !== text) drawPart();
  drawn[part] = text;
}

export function onPlay(latest) {
  if (latest.decision !== play?.decision) dialogs.dropQuestion();
  play = latest;
  takeLines(play);
  setHourglass(play);
  playBack(play, logLength(), { onFrame: draw, onRecap: (recap) => showRecap(recap) });
}

function draw() {
  const isNewDecision = isAsked() && offered !== play.decision;
  if (isNewDecision) [offered, picked] = [play.decision, obviousChoice()];
  if (!isAsked()) [offered, picked] = [null, null];
  if (picked) openStream(false);
  const scene = sceneShown();
  const length = playback.isPlaying ? playback.frame.log_length : logLength();
  const news = newsUpTo(length);
  drawNavigation(scene);
  drawStream(length);
  drawPanel(scene, news);
  const options = { you: room.table.seat ?? undefined, targets: picked?.seats ?? [], news };
  const shown = { ...scene, call: named(scene.call), places: withNames(scene.places) };
  ifChanged("table", [shown, options, narrow.matches], () => {
    drawTable(byId("table"), shown, { ...options, onSeat, onPile: dialogs.showPile });
  });
  fitTable();
  const isBusy = dialogs.isOpen() || document.activeElement === byId("speech");
  if (isNewDecision && !isBusy) byId("prompt").focus({ preventScroll: true });
  if (play.is_over && !playback.isPlaying && !hasEnded) {
    hasEnded = true;
    if (scene.recap) showRecap(scene.recap);
  }
}

function fitTable() {
  const [stage, table] = [byId("stage"), byId("table")];
  const smallest = narrow.matches && !picked ? SMALLEST_ON_A_PHONE : SMALLEST;
  for (let percent = 100; percent >= 100 * smallest; percent -= 5) {
    table.style.zoom = percent / 100;
    if (stage.scrollHeight <= stage.clientHeight) break;
  }
}

function drawNavigation(scene) {
  const { game, against, is_shared, has_hints, seat } = room.table;
  document.title = isAsked() ? "Your move: crywolf" : "crywolf";
  byId("name").textContent = capitalised(game) + (is_shared ? "" : ` against ${against}`);
  byId("hint").hidden = !has_hints || seat === null;
  byId("hint").disabled = !isAsked();
  byId("recap").hidden = !scene.recap;
  byId("people").hidden = !is_shared;
  byId("pace").hidden = is_shared;
  byId("replay-page").href = `/api/${roomPath("/replay.html")}`;
  byId("replay-file").href = `/api/${roomPath("/replay.json")}`;
  byId("replay-file").download = `${game}.json`;
}

function drawPanel(scene, news) {
  const isPicked = picked !== null && picked.action !== obviousChoice()?.action;
  const latest = isAsked() || play.is_over ? "" : (news.at(-1) ?? "");
  drawGoal(room.table.seat === null ? "You are watching, and see only what everyone does." : named(scene.goal));
  byId("ticker").textContent = unreadSpeech() || latest;
  byId("prompt").textContent = named(promptText(scene, isPicked));
  byId("panel").className = [picked && "aiming", isPicked && "picked"].filter(Boolean).join(" ");
  drawSummary();
  byId("skip").hidden = !playback.isPlaying || pace() === 0;
  byId("put-back").hidden = !isPicked;
  byId("take-back").hidden = !isAway();
  byId("ending").hidden = playback.isPlaying || !play.is_over;
  const [hand, choices] = [handIn(scene), isAsked() ? play.choices : []];
  ifChanged("choices", [hand, choices, picked], () => drawChoices(hand, choices));
}

/** A player can change sides between two turns, and must notice. */
function drawGoal(goal) {
  if (byId("goal").textContent === goal) return;
  byId("goal").textContent = goal;
  byId("goal").animate({ background: ["#6b3a8f", "#6b3a8f", "#0000"] }, 4000);
}

function drawSummary() {
  const [missed, lines] = playback.isPlaying || sent === play.decision ? [[], []] : [play.missed, play.summary];
  ifChanged("summary", [missed, lines, byId("panel").className], () => {
    const apology = `Your time ran out, and the hourglass chose: ${missed.slice(-3).join("; ")}. `;
    const box = byId("summary");
    fill(box, missed.length > 0 && make("b.missed", {}, named(apology)), named(lines.join(" ")));
    box.scrollTop = missed.length > 0 ? 0 : box.scrollHeight;
  });
}

function promptText(scene, isPicked) {
  if (playback.isPlaying) return scene.waiting;
  if (play.is_over) return `${scene.call} ${verdict()}`;
  if (isAway()) return "A bot is playing your seat.";
  if (isPicked) return `${picked.item.label}: ${picked.item.note} Now click a glowing seat.`;
  if (isAsked()) return `${scene.prompt}${picked ? " Click a glowing seat." : ""}`;
  if (play.secret_turn) return play.secret_turn.call;
  const waitedFor = play.waiting_for !== room.table.seat && room.table.seats[play.waiting_for];
  return waitedFor && !waitedFor.policy ? `Waiting for player ${play.waiting_for}…` : scene.waiting;
}

/** The only thing that can be aimed at a seat needs no click of its own, unless it is a card. */
function obviousChoice() {
  const aimed = play.choices.filter((choice) => choice.seats.length > 0);
  return aimed.length === 1 && !isInHand(aimed[0], handIn(play.scene)) ? aimed[0] : null;
}

function drawChoices(hand, choices) {
  const button = (selector, item, choice, ...children) => {
    const properties = { "--colour": item.colour, title: item.note, disabled: !choice };
    if (choice) properties.onclick = () => onChoice(choice);
    if (choice) properties["data-action"] = choice.action;
    if (choice?.seats.length) properties["aria-pressed"] = choice.action === picked?.action;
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
  if (choice.seats.length === 0) return attempt(choice.action, choice.item.label);
  picked = choice.action === picked?.action ? null : choice;
  draw();
  document.querySelector(picked ? ".seat.target" : "#panel [data-action]").focus();
}

function onSeat(place) {
  if (!picked?.seats.includes(place.seat)) return dialogs.showPlace(place);
  const action = picked.action.replace("{}", place.seat);
  // People click their own seat to read their cards, so that alone never makes a move.
  if (place.seat === room.table.seat) attempt(action, `${picked.item.label} → yourself`, place);
  else attempt(action, `${picked.item.label} → ${place.name}`);
}

/** Make a move, after asking about one that would harm the person. */
const attempt = reported(async (action, label, ownPlace) => {
  const { decision, warnings } = play;
  if (ownPlace || warnings[action]) {
    const body = [ownPlace && dialogs.placeTexts(ownPlace), warnings[action] && make("p.warning", {}, named(warnings[action]))];
    if (!(await dialogs.confirmed(ownPlace ? dialogs.placeTitle(ownPlace) : "Are you sure?", body, label))) return;
  }
  if (isAsked() && decision === play.decision) await send(decision, action);
});

async function send(decision, action) {
  [sent, isResting] = [decision, true];
  setTimeout(() => {
    isResting = false;
    draw();
  }, SLIP);
  markOld();
  expectOwnMove();
  draw();
  await ask("POST", "/moves", { decision, action }).catch((error) => {
    sent = null;
    draw();
    throw error;
  });
}

function showRecap(recap) {
  const isFinal = play.is_over && !playback.isPlaying;
  const shown = { title: named(recap.title), places: withNames(recap.places) };
  const story = isFinal ? play.summary.slice(-6).map(named) : [];
  return dialogs.showRecap(shown, room.table.seat, isFinal ? verdict() : "", story);
}

byId("rules").onclick = () => dialogs.showRules(room.handbook);
byId("cards").onclick = () => dialogs.showCards(room.handbook);
byId("recap").onclick = () => showRecap(sceneShown().recap);
byId("people").onclick = showSeats;
byId("leave").onclick = leave;
byId("again").onclick = playAgain;
byId("skip").onclick = skip;
byId("put-back").onclick = () => onChoice(picked);
byId("take-back").onclick = reported(() => ask("DELETE", `/seats/${room.table.seat}/bot`));
byId("hint").onclick = reported(async () => {
  const hint = await ask("GET", "/hint");
  const action = await dialogs.showHint(hint, withNames(play.scene.places));
  if (action) await attempt(action, hint.moves.find((move) => move.action === action).label);
});
byId("show-log").onclick = () => {
  picked = null;
  openStream(byId("show-log").getAttribute("aria-expanded") === "false");
  draw();
};
addEventListener("resize", () => play && draw());
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && picked && !dialogs.isOpen()) onChoice(picked);
});
