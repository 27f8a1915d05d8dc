// The review list, and one student's page: their proofs to mark, their checks, files and history.

import {changeList, undoing} from "./changes.js";
import {aside, button, byId, figure, fill, link, make, notice, reporting, row, say, table} from "./dom.js";
import {showFile} from "./files.js";
import {showMarking} from "./marking.js";
import {ask, drained} from "./outbox.js";

export async function showReview({assignment}, isCurrent) {
  const {cases} = await ask(assignment, "review");
  if (!isCurrent()) return;
  const lines = cases.map(each => [link(each.label, {assignment, view: "case", id: each.id}), each.status.replace("_", " "), each.doubts.join(" ")]);
  fill(byId("view"), make("h1", {}, "Review"), lines.length ? table(["Student", "Status", "Doubt"], lines) : aside("Nothing needs a person."));
}

export async function showCase(place, isCurrent) {
  const {assignment, id} = place, [top, sheet, checks, rest, past] = Array.from({length: 5}, () => make("div"));
  const why = make("input", {className: "grow", placeholder: "Why, for the history", "aria-label": "Why"});
  const settle = reporting(async (action, body) => {
    await drained();
    const found = await ask(assignment, action, {id, ...body});
    drawStanding(found);
    const settled = found.checks.find(each => each.name === body.check);
    if (settled) byId(`check-${settled.name}`).replaceWith(check(settled));
    say("news", "Saved.");
  });

  function check(each) {
    const score = make("input", {type: "number", step: "any", min: 0, max: each.points, value: each.manual ?? "", placeholder: each.auto, "aria-label": "Mark by hand"});
    const reason = make("input", {className: "grow", value: each.reason, placeholder: "Reason, which the student sees", "aria-label": "Reason"});
    const about = {check: each.name, seen: each.manual};
    const override = () => score.value === "" ? say("problem", "Give a mark.") : settle("override", {...about, score: Number(score.value), reason: reason.value});
    score.onkeydown = reason.onkeydown = event => event.key === "Enter" && void override();
    return make("details", {id: `check-${each.name}`, open: each.auto < each.points || each.manual !== null},
      make("summary", {}, `${each.passed ? "✓" : "✗"} ${each.task}: ${each.label} ${figure(each.manual ?? each.auto)} / ${figure(each.points)}`, each.manual !== null && make("b", {}, " Overridden")),
      each.message && make("pre", {}, each.message), each.remark && make("p", {}, each.remark),
      row(score, reason, button("Override", override), each.manual !== null && button("Withdraw", () => settle("override", {...about, score: null}))));
  }

  const placeOf = proof => ({assignment, view: "case", id: proof.id, proof: proof.name});

  function drawStanding(found) {
    if (!isCurrent()) return;
    const waiting = found.proofs.filter(each => each.waits).length;
    const dismissCase = () => settle("dismiss", {doubts: found.doubts, reason: why.value});
    why.onkeydown = event => event.key === "Enter" && void dismissCase();
    const dismiss = waiting ? aside("Mark its proofs below. The case can be dismissed only then.")
      : row(why, button("Dismiss the case", dismissCase));
    const tab = proof => Object.assign(link(`${proof.title}: ${proof.score === null ? "not marked" : `${figure(proof.score)} / ${figure(proof.points)}`}`, placeOf(proof)),
      {className: `button ${proof.waits ? "waits" : ""}`, ariaCurrent: proof.id === id && proof.name === place.proof});
    fill(top, row(make("h1", {className: "grow"}, found.label), link("Back to the review list", {assignment, view: "review"})),
      found.doubts.length ? notice(found.doubts.map(doubt => make("p", {}, doubt)), dismiss) : aside("Nothing is in doubt."),
      Object.assign(row(found.proofs.map(tab)), {id: "proofs"}));
    const events = found.history.map(each => [new Date(each.time).toLocaleString(), each.marker, each.what]);
    fill(past, found.recent.length > 0 && [make("h2", {}, "Changes by hand"), changeList(assignment, found.recent, undoing(assignment, () => dispatchEvent(new Event("hashchange"))))],
      events.length > 0 && [make("h2", {}, "History"), table(["When", "Who", "What"], events)]);
  }

  const found = await ask(assignment, "case", {id});
  if (!isCurrent()) return;
  const own = found.proofs.filter(each => each.id === id), open = own.find(each => each.name === place.proof) ?? own.find(each => each.waits) ?? own[0];
  place.proof = open?.name;
  drawStanding(found);
  fill(checks, found.checks.length > 0 && make("h2", {}, "Checks"), found.checks.map(check));
  const files = found.files.filter(file => !(open && file.isDocument));
  fill(rest, found.code && [make("h2", {}, "Code"), make("pre", {}, found.code)],
    files.length > 0 && make("h2", {}, "Files"), files.map(file => showFile(file, !found.code)));
  fill(byId("view"), top, sheet, make("div", {className: "sides"}, rest, checks), past);
  if (!open) return;
  const changed = () => ask(assignment, "case", {id}).then(drawStanding, () => {});
  await showMarking(place, isCurrent, {sheet, places: found.proofs.map(placeOf), at: found.proofs.indexOf(open), changed});
}
