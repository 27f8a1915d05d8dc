// Talks to the desk. A change waits here, and in the browser's storage, until the desk has it.

import {button, byId, figure, link, say} from "./dom.js";

const STORE = `sqcourse ${location.pathname} `;
const TAB = crypto.getRandomValues(new Uint32Array(2)).join("-"), listeners = new Set();
let waiting = [], sending = false, failure = "", count = Date.now();

export async function ask(assignment, action, body = {}) {
  let reply, answer;
  try {
    reply = await fetch(`api/${assignment}/${action}`, {
      method: "POST",
      headers: {"Content-Type": "application/json"},
      body: JSON.stringify({...body, tab: TAB}, (key, value) => value?.toWellFormed?.() ?? value),
      signal: AbortSignal.timeout(action === "mark" ? 15000 : 120000),
      keepalive: action === "stay",
    });
    answer = await reply.json();
  } catch {
    throw new Error("The desk cannot be reached.");
  }
  if (reply.ok) return answer;
  throw Object.assign(new Error(answer.error), {status: reply.status, isFinal: [400, 404, 409].includes(reply.status)});
}

export const newRequest = () => `${count++}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
const isSame = (a, b) => ["assignment", "proof", "second", "id"].every(key => a[key] === b[key]);
export const unsent = about => waiting.filter(change => isSame(change, about));
export const unsentIds = about => waiting.filter(each => isSame(each, {...about, id: each.id})).map(each => each.id);
export const onReply = listener => listeners.add(listener);

function remember(change, isKept = true) {
  try {
    if (isKept) localStorage.setItem(STORE + change.request, JSON.stringify(change));
    else localStorage.removeItem(STORE + change.request);
  } catch {
    // With storage off, the change lasts as long as this page, which warns before it closes.
  }
}

// The changes that the present run of keys has made.
let run = [];
export const forgetRun = () => { run = []; };

export function requestOfRun(assignment) {
  run.push({assignment, request: newRequest()});
  return run.at(-1).request;
}

export async function takeBackRun() {
  const made = run.splice(0);
  if (!made.length) return;
  try {
    await drained();
    await ask(made[0].assignment, "retract", {requests: made.map(each => each.request), request: newRequest()});
    dispatchEvent(new Event("retracted"));
    say("news", "Those letters were not in a box, so what they changed is put back. Press c to write a comment.");
  } catch (problem) {
    say("problem", `Those letters were not in a box, and may have changed a mark. Look under Changes. ${problem.message}`);
  }
}

export function save(change) {
  waiting.push(change = {...change, request: requestOfRun(change.assignment)});
  remember(change);
  send();
}

// Resolves once nothing waits, and fails if something cannot be sent now.
export async function drained() {
  while (waiting.length && !failure) await new Promise(done => setTimeout(done, 10));
  if (waiting.length) throw new Error("Wait until your marks are saved.");
}

async function send() {
  showStatus();
  if (sending) return;
  sending = true;
  while (waiting.length) {
    const change = waiting[0];
    try {
      const reply = await ask(change.assignment, "mark", change);
      if (reply.clash) await clashed(change);
      else accepted(change, reply);
      failure = "";
    } catch (problem) {
      if (problem.isFinal) setAside(change, `${change.label} was not saved. ${problem.message}`, "Try again", {});
      else failure = problem.message;
      showStatus();
      await new Promise(done => setTimeout(done, problem.isFinal ? 0 : 1500));
    }
    showStatus();
  }
  sending = false;
}

function accepted(change, reply) {
  waiting.shift();
  for (const later of unsent(change)) remember(Object.assign(later, {base: reply.state.version}));
  remember(change, false);
  if (reply.rubric.version !== change.rubric) {
    const {assignment, proof, id, second} = change, has = reply.state.marked ? figure(reply.state.score) : "no mark";
    say(`rubric ${id}`, [`The rubric changed while you marked ${change.label}, who now has ${has}. `,
      link("Look at that mark again.", {assignment, proof, id, second: second || ""})]);
  }
  for (const listener of listeners) listener(change, reply);
}

async function clashed(change) {
  const {answer} = await ask(change.assignment, "show", {...change, kept: null}), {state} = answer;
  if (state.key !== change.key) {
    setAside(change, `${change.label} handed in a new answer while you had the old one open. Your change was not saved.`);
    return listeners.forEach(listener => listener(change, {answer}));
  }
  const theirs = state.marked ? `${figure(state.score)} from ${state.marker}` : "no mark";
  const yours = unsent(change).at(-1);
  const message = `Clash: ${change.label} changed while you had it open, and now has ${theirs}`
    + `${state.comment ? `, with the comment “${state.comment}”` : ""}.`
    + ` Your ${yours.marked ? figure(yours.score) : "change"} was not saved.`;
  setAside(change, message, "Use mine", {base: state.version});
  for (const listener of listeners) listener(change, {state});
}

// It stays in storage until the marker has chosen, so a reload brings the question back.
function setAside(change, message, again, mended) {
  const own = unsent(change), last = own.at(-1), name = `undecided ${change.request}`;
  waiting = waiting.filter(each => !own.includes(each));
  for (const each of own.slice(0, -1)) remember(each, false);
  const choose = isResent => () => {
    say(name, "");
    remember(last, false);
    if (isResent) save({...last, ...mended});
    showStatus();
  };
  say(name, message, again && button(again, choose(true)), button(again ? "Drop mine" : "Close", choose(false)));
}

function showStatus() {
  const status = byId("saved"), undecided = document.querySelector("#alerts > .undecided");
  status.className = failure || undecided ? "failed" : waiting.length ? "waiting" : "";
  status.textContent = failure ? `Not saved: ${waiting.length} waiting`
    : undecided ? "Not saved" : waiting.length ? "Saving…" : "Saved";
  say("offline", failure && `${failure} Your marks are kept here, and will be sent again.`, "");
}

export function resume() {
  try {
    const kept = Object.keys(localStorage).filter(key => key.startsWith(STORE)).sort();
    waiting = kept.map(key => JSON.parse(localStorage.getItem(key)));
  } catch {
    waiting = [];
  }
  addEventListener("beforeunload", event => waiting.length && event.preventDefault());
  send();
}
