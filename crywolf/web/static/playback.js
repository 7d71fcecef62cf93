// Shows what has happened one frame at a time, and remembers across a reload how far it got.
import { byId } from "./dom.js";
import { room } from "./room.js";

const NIGHT_SLOWDOWN = 2;
const PRESENT = 1e9; // later than any event, for a tab that has no past to catch up on
const queue = [];
let queued; // the `seen` of the newest frame that was taken in
let shownAt = -Infinity;
let isSkipping = false;
let endPause = () => {};

/** `frame` is what is on the table while `isPlaying`. */
export const playback = { frame: null, isPlaying: false };

const recalled = () => JSON.parse(sessionStorage.getItem(`seen ${room.id}`));
const note = (seen, recap) => sessionStorage.setItem(`seen ${room.id}`, JSON.stringify({ seen, recap }));

export const playFromTheStart = () => note(0);

/** The stream's query. At the instant pace the server need not draw the frames in between. */
export const wantedFrames = () => (Number(byId("pace").value) ? `?since=${queued ?? recalled()?.seen ?? PRESENT}` : "");

/** A shared table moves at the server's pace, so that everyone sees the same. */
export const pace = () => (room.table.is_shared ? 0 : Number(byId("pace").value));

export function skip() {
  isSkipping = true;
  endPause();
}

/** One's own move is shown at once, and what follows it at the usual pace. */
export function expectOwnMove() {
  [shownAt, isSkipping] = [-Infinity, false];
}

function pause() {
  const milliseconds = shownAt + pace() * (playback.frame?.scene.is_night ? NIGHT_SLOWDOWN : 1) - Date.now();
  if (isSkipping || milliseconds <= 0) return null;
  return new Promise((resolve) => {
    endPause = resolve;
    setTimeout(resolve, milliseconds);
  });
}

/** Take in a message's frames. `onRecap` resolves when the person has read a round's result. */
export async function playBack(play, logLength, { onFrame, onRecap }) {
  if (!recalled()) note(play.seen, play.scene.recap?.title);
  const from = queued ?? recalled().seen;
  const present = { scene: play.scene, seen: play.seen, log_length: logLength, isEnd: play.is_over };
  queue.push(...[...play.frames, present].filter(({ seen }) => seen > from));
  queued = play.seen;
  playback.frame ??= queue[0] ?? present;
  if (playback.isPlaying) return onFrame();
  playback.isPlaying = true;
  while (queue.length > 0) {
    await pause();
    const { scene, seen, isEnd } = (playback.frame = queue.shift());
    if (!isEnd && scene.recap && scene.recap.title !== recalled().recap) {
      onFrame();
      await onRecap(scene.recap);
      isSkipping = false;
    }
    shownAt = Date.now();
    note(seen, scene.recap?.title);
    if (queue.length > 0) onFrame();
  }
  playback.isPlaying = false;
  onFrame();
}

byId("pace").value = localStorage.getItem("pace") ?? byId("pace").value;
byId("pace").onchange = () => {
  const hadFrames = localStorage.getItem("pace") !== "0";
  localStorage.setItem("pace", byId("pace").value);
  if (!hadFrames) location.reload();
};
