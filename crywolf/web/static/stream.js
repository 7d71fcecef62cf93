// The one stream of what the game tells and what people say, and the box to speak in.
import { byId, make, when } from "./dom.js";
import { reported } from "./problems.js";
import { ask, named, room } from "./room.js";

const lines = []; // {text, speaker}; the game's own have no speaker
const rows = [];
let firstNew = Infinity;
let read = 0; // how much speech has been on the screen

const isSpeech = ({ speaker }) => speaker !== null;
const isOthersSpeech = (line) => isSpeech(line) && line.speaker !== room.table.seat;
const speakerOf = ({ speaker }) => (speaker === room.table.seat ? "You" : named(`Player ${speaker}`));

export const logLength = () => lines.length;

export function markOld() {
  firstNew = lines.length;
}

/** The last lines of the game up to `length`. */
export const newsUpTo = (length) =>
  lines.slice(0, length).filter((line) => !isSpeech(line)).slice(-3).map(({ text }) => named(text));

/** What was last said, if the stream is closed and it has not been read. */
export function unreadSpeech() {
  const last = lines.filter(isOthersSpeech).slice(read).at(-1);
  return last ? `${speakerOf(last)} says: “${last.text}”` : "";
}

export function takeLines(play) {
  lines.splice(play.log_start, Infinity, ...play.log);
  rows.splice(play.log_start).forEach((row) => row.remove());
  for (const line of play.log) {
    const words = isSpeech(line) ? [make("b", {}, make("bdi", {}, speakerOf(line)), ": "), make("bdi", {}, line.text)] : named(line.text);
    rows.push(make(`li${when(isSpeech(line), "speech")}`, {}, words));
  }
}

/** Show the game's lines up to `length`, and all speech. */
export function drawStream(length) {
  const { has_talk, is_shared, seat, play } = room.table;
  const log = byId("log");
  const wasAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  let previous = null;
  rows.forEach((row, number) => {
    if (number >= length && !isSpeech(lines[number])) return;
    if (!row.isConnected) previous ? previous.after(row) : log.prepend(row);
    row.classList.toggle("new", number >= firstNew);
    previous = row;
  });
  if (wasAtEnd) log.scrollTop = log.scrollHeight;

  const spoken = lines.filter(isOthersSpeech).length;
  if (log.offsetParent) read = spoken;
  const isReading = byId("room").classList.contains("reading");
  const name = has_talk && is_shared ? "Chat" : "Log";
  byId("show-log").textContent = isReading ? "Table" : name + (spoken > read ? ` (${spoken - read})` : "");
  byId("show-log").classList.toggle("unread", spoken > read);
  byId("chat").hidden = !has_talk || seat === null;
  byId("say").disabled = !play.may_speak;
  byId("speech").placeholder = play.may_speak ? "Say something" : "You may not speak now";
}

/** On a narrow screen the stream takes the table's place. */
export function openStream(isOpen) {
  byId("room").classList.toggle("reading", isOpen);
  byId("show-log").setAttribute("aria-expanded", isOpen);
  if (isOpen) byId("log").scrollTop = byId("log").scrollHeight;
}

byId("chat").onsubmit = reported(async (event) => {
  event.preventDefault();
  const box = byId("speech");
  const text = box.value;
  if (!text.trim()) return;
  box.value = "";
  await ask("POST", "/talk", { text }).catch((error) => {
    box.value ||= text;
    throw error;
  });
});
