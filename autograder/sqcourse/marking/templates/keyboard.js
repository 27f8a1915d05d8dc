// Decides whether a key is a command. It never is while the marker types, in a box or outside one.

import {byId, say} from "./dom.js";
import {forgetRun, takeBackRun} from "./outbox.js";

// Milliseconds: the most between two keys of one word, and the pause that ends typing.
const WITHIN_A_WORD = 350, PAUSE = 1000, ALIASES = {ArrowRight: "n", ArrowLeft: "p", "=": "+"};
let commands = null, typingUntil = 0, lastKey = -Infinity;

// `press` takes a key, and says whether it is a command.
export const listen = press => { commands = press; };

function inBox(event) {
  const {key, target} = event;
  const isDone = key === "Escape" || (key === "Enter" && (event.ctrlKey || event.metaKey || target.matches("input")));
  if (isDone && !byId("dialog").open) target.blur();
}

function inDialog(key) {
  const chosen = [...byId("dialog").querySelectorAll("[data-key]")].find(each => each.dataset.key === key);
  chosen?.click();
  return Boolean(chosen);
}

addEventListener("keydown", event => {
  const isInBox = event.target.matches("input, textarea, select"), goesOn = event.timeStamp - lastKey < WITHIN_A_WORD;
  lastKey = isInBox || event.key === "Escape" ? -Infinity : event.timeStamp;
  if (!goesOn) forgetRun();
  if (isInBox) return inBox(event);
  if (event.ctrlKey || event.metaKey || event.altKey || !(commands || goesOn)) return;
  if (event.key === "Escape") typingUntil = 0;
  const key = ALIASES[event.key] ?? (event.getModifierState("CapsLock") ? event.key.toLowerCase() : event.key);
  const isTyping = event.timeStamp < typingUntil;
  if (key.length > 1 || (key === " " && !isTyping && event.target.matches("button, summary, dialog"))) return;
  event.preventDefault();
  // The browser would scroll whatever was last clicked, and not the answer.
  if (key === " " && !isTyping) return scrollBy(0, innerHeight * (event.shiftKey ? -0.8 : 0.8));
  // A key that is held down would otherwise mark or pass answers unseen.
  if (event.repeat) return;
  if (!isTyping && (byId("dialog").open ? inDialog(key) : commands?.(key))) return;
  typingUntil = event.timeStamp + PAUSE;
  say("news", "No box is open, so the keys are off until you pause. Press c to write a comment.");
  takeBackRun();  // the word may have begun with commands, as "fine" does
});

// A button that kept the focus would be pressed again by Space, on another answer.
addEventListener("click", event => {
  const pressed = event.target.closest("button");
  if (!pressed) return;
  if (event.isTrusted) lastKey = -Infinity;
  pressed.blur();
  pressed.closest("dialog")?.focus();
}, {capture: true});
