// Lists of the last changes, each with whose work it was and a way back.

import {aside, button, byId, fill, link, make, reporting, row} from "./dom.js";
import {ask, drained, newRequest} from "./outbox.js";

export const described = change => [change.label, change.part, change.what].filter(Boolean).join(" · ");

// A `brief` list is of one marker on one question, so it names neither.
export function changeList(assignment, changes, undo, brief = false) {
  const line = change => {
    const place = change.proof ? {assignment, proof: change.proof, id: change.id} : {assignment, view: "case", id: change.id};
    const when = new Date(change.time).toLocaleString([], {dateStyle: "medium", timeStyle: "short"});
    return make("li", {className: change.stands ? "" : "gone"},
      make("span", {}, change.id && !brief ? link(change.label, place) : change.label, !brief && change.part && ` · ${change.part}`, `: ${change.what} `,
        !brief && aside(`${change.marker}, ${when}`)),
      change.stands ? button(change.action === "undo" ? "Redo" : "Undo", () => undo(change)) : aside("no longer stands"));
  };
  return make("ul", {className: "changes"}, changes.map(line));
}

export const undoing = (assignment, then) => reporting(async change => {
  await drained();
  await ask(assignment, "undo", {spans: change.spans, request: newRequest()});
  await then();
});

export async function showChanges(place, isCurrent) {
  const {assignment} = place, {changes} = await ask(assignment, "recent");
  if (!isCurrent()) return;
  fill(byId("view"), make("h1", {}, "Changes"),
    row(aside(changes.length ? "Every marker's last changes, the newest first. A student's own page has all of theirs." : "Nothing has been changed yet.")),
    changeList(assignment, changes, undoing(assignment, () => showChanges(place, isCurrent))));
}
